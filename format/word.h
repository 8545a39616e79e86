/* All that crosses between the target and the host is made of these. */
#ifndef FORMAT_WORD_H
#define FORMAT_WORD_H

typedef __UINT32_TYPE__ pcsamp_word;

#endif
