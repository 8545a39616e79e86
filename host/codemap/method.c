#include "codemap/method.h"

#include "support/search.h"

Method *method_new(guint32 number, guint32 start, guint32 size)
{
    Method *method = g_new(Method, 1);

    *method = (Method){.number = number, .start = start, .size = size};
    return method;
}

void method_free(Method *method)
{
    g_clear_pointer(&method->bytes_so_far, g_byte_array_unref);
    g_clear_pointer(&method->lines_so_far, g_array_unref);
    g_clear_pointer(&method->lines, g_array_unref);
    g_free(method);
}

/* Equal texts are kept once. */
static const char *take_text(Packet *packet, GStringChunk *strings)
{
    g_autofree char *text = packet_text(packet, NULL);

    return packet->malformed ? NULL : g_string_chunk_insert_const(strings, text);
}

void method_add_bytes(Method *method, Packet *packet)
{
    guint32 offset = packet_number(packet), length = 0;
    g_autofree char *bytes = packet_text(packet, &length);

    if (packet->malformed || method->bytes)
        return;
    if (!method->bytes_so_far)
        method->bytes_so_far = g_byte_array_sized_new(length);
    if (offset != method->bytes_so_far->len || length > method->size - offset)
        return;
    g_byte_array_append(method->bytes_so_far, (const guint8 *)bytes, length);
    if (offset + length == method->size)
        method->bytes = method->bytes_so_far->data;
}

/* Of several lines for one address, the last given holds. */
static void accept_lines(Method *method, const GArray *table)
{
    if (!method->lines)
        method->lines = g_array_new(FALSE, FALSE, sizeof(MethodLine));
    GArray *lines = g_array_append_vals(method->lines, table->data, table->len);
    MethodLine *line = (MethodLine *)lines->data;
    guint kept = 0;

    g_array_sort(lines, compare_keys);
    for (guint i = 0; i < lines->len && line[i].offset < method->size; i++) {
        if (i + 1 == lines->len || line[i + 1].offset != line[i].offset)
            line[kept++] = line[i];
    }
    g_array_set_size(lines, kept);
}

/* With a part missing, the line before it would seem to cover its addresses. */
void method_add_lines(Method *method, Packet *packet, GStringChunk *strings)
{
    guint32 total = packet_number(packet), first = packet_number(packet);
    const char *file = take_text(packet, strings);
    g_autoptr(GArray) table = g_steal_pointer(&method->lines_so_far);

    if (first == 0) {
        g_clear_pointer(&table, g_array_unref);
        table = g_array_new(FALSE, FALSE, sizeof(MethodLine));
    }
    if (!table || table->len != first)
        return;
    while (packet_has_more(packet)) {
        MethodLine line = {.offset = packet_number(packet), .file = file};
        line.line = packet_number(packet);
        g_array_append_val(table, line);
    }
    if (packet->malformed)
        return;
    if (table->len == total)
        accept_lines(method, table);
    else
        method->lines_so_far = g_steal_pointer(&table);
}

const MethodLine *method_line_at(const Method *method, guint32 address)
{
    guint count =
        method->lines ? ARRAY_COUNT_UP_TO(method->lines, MethodLine, address - method->start) : 0;

    return count ? &g_array_index(method->lines, MethodLine, count - 1) : NULL;
}
