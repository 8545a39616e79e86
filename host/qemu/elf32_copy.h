/* QEMU loads a Multiboot kernel only from a 32-bit ELF file, whatever code is in it. */
#ifndef QEMU_ELF32_COPY_H
#define QEMU_ELF32_COPY_H

/* The path of a file that QEMU will load: this ELF file's, or that of a copy in the workspace. */
const char *elf32_copy_if_needed(const char *path);

#endif
