/* All that crosses between the target and the host is made of these. */
#ifndef FORMAT_WORD_H
#define FORMAT_WORD_H

/* Every file of the sampler comes by here. A tick saves no vector registers, so it may use none. */
#if defined(__i386__) && (defined(__SSE__) || defined(__MMX__))
#ifdef __clang__
#error "compile the sampler with -mno-sse -mno-mmx: its interrupt does not save those registers"
#endif
#pragma GCC target("no-sse,no-mmx,fpmath=387")
#endif

typedef __UINT32_TYPE__ pcsamp_word;

#endif
