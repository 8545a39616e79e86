/* Today's gdb reads no a.out, so it is given the program's names in an ELF file. */
#ifndef QEMU_SYMBOL_FILE_H
#define QEMU_SYMBOL_FILE_H

#include "program/program.h"

/* Returns the file's path in the workspace. */
const char *symbol_file_write(const Program *program);

#endif
