/* Prepares a .lnx for loader.elf, which puts it in memory and runs it as the lab's Tutor did. */
#ifndef QEMU_LOADER_H
#define QEMU_LOADER_H

#include "qemu/image.h"

typedef struct {
    bool is_sampled;     /* the loader's sampler will want an unwind table */
    bool may_split_page; /* see startup/paging.c */
} LoaderSettings;

/* Writes the loader's Multiboot module in the workspace, and returns its path.
 * Fails with the reason if the program cannot lie in the SAPC's memory. */
const char *loader_write_module(const Image *image, LoaderSettings settings);

#endif
