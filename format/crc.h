/* zlib's CRC-32. */
#ifndef FORMAT_CRC_H
#define FORMAT_CRC_H

#include "format/capture.h"

pcsamp_word pcsamp_crc(const void *bytes, pcsamp_word count);

#endif
