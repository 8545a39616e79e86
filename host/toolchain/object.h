/* The names in an object file. */
#ifndef TOOLCHAIN_OBJECT_H
#define TOOLCHAIN_OBJECT_H

#include <stdbool.h>

#include "support/process.h"

typedef struct {
    Words *used, *defined; /* global names; the used include the defined */
    Words *absolute;       /* local names that stand for a number */
    bool is_compiled;      /* compilers sign their work, in .comment */
} Object;

/* Anything but an object has no names: the linker will say what is wrong with it. */
Object *object_read(const char *path);
void object_free(void *object);
/* Of Object: the members of an archive, or else the file itself. */
GPtrArray *objects_read(const char *path);

#endif
