/* Carries out a gcc command line, with the C library that it names or else the one that it needs.
 * Both calls exit 1 after the compiler's own messages. */
#ifndef TOOLCHAIN_BUILD_H
#define TOOLCHAIN_BUILD_H

#include "toolchain/compile.h"

void build_without_linking(const GccArguments *arguments);
/* Returns the program's path in the workspace. */
const char *build_program(const GccArguments *arguments);

#endif
