/* A code cache that is too small on purpose. Methods go in one after another, wrap around, and
 * evict those in their way, so each address holds many methods in the course of a run. */
#ifndef CACHE_H
#define CACHE_H

#include "compiler.h"

typedef struct Method {
    const char *name, *expression;
    const char *file;
    unsigned line;

    Code code;
    unsigned char *start; /* null while it is not in the cache */
    struct Method *younger;
    unsigned compilations;
} Method;

/* Compiles the method unless it is in the cache. The result holds until the next call. */
Sum *cache_fetch(Method *method);

#endif
