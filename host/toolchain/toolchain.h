/* The cross tools, and the flags that make them build for the SAPC. */
#ifndef TOOLCHAIN_TOOLCHAIN_H
#define TOOLCHAIN_TOOLCHAIN_H

#include "support/process.h"
#include "toolchain/libc.h"

/* A command line that starts with gcc, objcopy or the like. Fails if there is no compiler. */
Words *toolchain_command(const char *tool);

/* Fails, and names the package, if the compiler has no libgcc for i386. */
void toolchain_require_libgcc(void);

typedef enum {
    LANGUAGE_C, /* or assembly */
    LANGUAGE_CXX
} Language;

/* gcc with that library's headers and dialect, and then the user's options, which override them. */
Words *toolchain_compiler(Language language, Libc libc, const Words *options);

#endif
