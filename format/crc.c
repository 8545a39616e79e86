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

pcsamp_word pcsamp_crc(const void *bytes, pcsamp_word count)
{
    const unsigned char *next = bytes;
    pcsamp_word crc = ~0U;

    if (table[255] == 0)
        fill_table();
    for (; count > 0; count--)
        crc = crc >> 8 ^ table[(crc ^ *next++) & 255];
    return ~crc;
}
