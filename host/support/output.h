/* A result on its way to a file or to standard output. The file appears whole or not at all. */
#ifndef SUPPORT_OUTPUT_H
#define SUPPORT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path;      /* NULL for standard output */
    char *temporary; /* NULL when the stream is the destination itself */
} Output;

/* NULL or "-" is standard output. One output is open at a time. Fails with the cause. */
Output *output_open(const char *path);
/* Puts the file in place and frees the Output, or fails with the cause. */
void output_commit(Output *output);

/* Fails if writing to the path, which may be NULL, would replace the input. */
void output_protect_input(const char *path, const char *input);

/* Whether the stream is a terminal, and NO_COLOR is not set. */
bool output_has_colour(FILE *stream);

#endif
