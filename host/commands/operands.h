/* The command line of run, debug and record: a program, or sources with gcc's options. */
#ifndef COMMANDS_OPERANDS_H
#define COMMANDS_OPERANDS_H

#include "qemu/image.h"
#include "toolchain/compile.h"

/* Takes the machine's options and those of `tables` (see command_parse), and returns the rest. */
GccArguments *operands_parse(int argc, char **argv, const GOptionEntry *const *tables);
bool operands_are_sources(const GccArguments *operands);

/* Builds the sources in the workspace, or opens the one program. An ELF file that follows a disk
 * image gives its symbols. */
Image *operands_image(const GccArguments *operands);

#endif
