/* Numbers, sorting, the heap, and the end of a program. */
#ifndef _STDLIB_H
#define _STDLIB_H

#include "sapc_defs.h"

#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX     0x7fff

SAPC_BEGIN_DECLS

int abs(int value);
long labs(long value);
int atoi(const char *text);
long atol(const char *text);

/* A value's digits: `count` in all, or `count` after the point. All calls share one buffer. */
char *ecvt(double value, int count, int *point, int *negative);
char *fcvt(double value, int count, int *point, int *negative);

int rand(void);
void srand(unsigned int seed);

/* O(n log n) on any input, and reentrant. */
void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *));

#ifndef SAPC_LAB_NAMES
long strtol(const char *text, char **end, int base);
unsigned long strtoul(const char *text, char **end, int base);
void *bsearch(const void *key, const void *base, size_t count, size_t size,
              int (*compare)(const void *, const void *));

/* The heap lies between the end of the program and the last 256 KiB, which are the stack's. */
void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void *realloc(void *block, size_t size);
void free(void *block);

void abort(void) __attribute__((__noreturn__));

#ifdef __cplusplus
void exit(int status) __attribute__((__noreturn__));
#else
/* It never returns. The type is the one that course kernels give their own system call. */
int exit(int status);
#endif
#endif

SAPC_END_DECLS

#endif
