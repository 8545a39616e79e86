#include "format/crc.h"

#define POLYNOMIAL 0xedb88320U

static pcsamp_word table[256];

static void fill_table(void)
{
    for (pcsamp_word byte = 0; byte < 256; byte++) {
        pcsamp_word crc = byte;
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? POLYNOMIAL : 0);
        table[byte] = crc;
    }
}

static inline pcsamp_word shift_byte(pcsamp_word crc)
{
    return crc >> 8 ^ table[crc & 255];
}

pcsamp_word pcsamp_crc(const void *bytes, pcsamp_word count)
{
    const unsigned char *next = bytes;
    pcsamp_word crc = ~0U;

    if (table[255] == 0)
        fill_table();
    for (const unsigned char *end = next + (count & ~3U); next != end; next += 4) {
        crc ^= next[0] | (pcsamp_word)next[1] << 8 | (pcsamp_word)next[2] << 16 |
               (pcsamp_word)next[3] << 24;
        crc = shift_byte(shift_byte(shift_byte(shift_byte(crc))));
    }
    for (count &= 3; count > 0; count--)
        crc = shift_byte(crc ^ *next++);
    return ~crc;
}
