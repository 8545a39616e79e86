#include "capture/stored_names.h"

#include <zlib.h>

#define NAMES_LINE "# pcsampler names: "

enum {
    BYTES_A_LINE = 105,    /* which make 159 characters */
    ZLIB_RATIO_MAX = 1032, /* two bits stand for 258 bytes at most */
    TEXT_MAX = 128 << 20
};

void stored_names_write(const char *text, FILE *stream)
{
    uLongf length = strlen(text), size = compressBound(length);
    g_autofree guint8 *packed = g_malloc(size);

    if (length > TEXT_MAX || compress(packed, &size, (const Bytef *)text, length) != Z_OK)
        return;
    for (gsize at = 0; at < size; at += BYTES_A_LINE) {
        g_autofree char *digits = g_base64_encode(packed + at, MIN(size - at, BYTES_A_LINE));
        fprintf(stream, NAMES_LINE "%s\n", digits);
    }
}

bool stored_names_read_line(const char *line, GByteArray *packed)
{
    const char *start = strstr(line, NAMES_LINE);
    gsize size = 0;
    g_autofree guint8 *bytes = start ? g_base64_decode(start + strlen(NAMES_LINE), &size) : NULL;

    if (size && packed->len < TEXT_MAX)
        g_byte_array_append(packed, bytes, (guint)size);
    return start != NULL;
}

char *stored_names_unpack(const GByteArray *packed)
{
    uLongf size = MIN((uLongf)packed->len * ZLIB_RATIO_MAX, TEXT_MAX);
    g_autofree char *text = g_malloc(size + 1); /* only what is written takes memory */

    if (uncompress((Bytef *)text, &size, packed->data, packed->len) != Z_OK)
        return NULL;
    text[size] = '\0';
    return g_steal_pointer(&text);
}
