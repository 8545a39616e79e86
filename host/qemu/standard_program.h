/* The arguments, files and input of a standard C program. format/process.h has their form. */
#ifndef QEMU_STANDARD_PROGRAM_H
#define QEMU_STANDARD_PROGRAM_H

#include "format/process.h"
#include "qemu/image.h"

enum {
    STANDARD_MEMORY_MIB = 256
};

/* What is to be done with standard input while the machine runs. */
typedef enum {
    INPUT_KEYS,    /* pass it on as it is */
    INPUT_ESCAPED, /* pass on what is left of it, and mark its end */
    INPUT_GIVEN    /* nothing: the program has all of it */
} InputKind;

/* Follows machine_options, and takes what is waiting on standard input, unless that is shared with
 * gdb. Returns the path of the file for fw_cfg, in the workspace. Fails if a file cannot be read,
 * or if all does not fit. */
const char *standard_program_prepare(const Image *image, guint memory_mib, bool shares_input,
                                     InputKind *input);

/* Returns how many keys it stored: at most two for each byte, or one for the end. */
size_t input_encode(InputKind kind, const char *bytes, size_t count, bool has_ended, char *keys);

#endif
