/* A result on its way to a file or to standard output. The file appears whole or not at all. */
#ifndef SUPPORT_OUTPUT_H
#define SUPPORT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

typedef struct Output {
    FILE *stream;
    char *path;      /* NULL for standard output */
    char *temporary; /* NULL when the stream is the destination itself */
    struct Output *next_unfinished;
} Output;

/* NULL or "-" is standard output. Fails with the cause. */
Output *output_open(const char *path);
/* Puts the file in place and frees the Output, or fails with the cause. */
void output_commit(Output *output);

/* Names a file that this command reads or keeps, if it exists; "-" is standard input. An output
 * that would replace such a file, a source file or another output is a usage error. */
void output_protect(const char *input);
/* The same for each file in another tool's option, such as -Tmy.ld or file=a.img,if=ide. */
void output_protect_files_in(const char *option);
/* Makes that check at once, for an output that is opened only after long work. */
void output_check(const char *path);

/* Whether the stream is a terminal, and NO_COLOR is not set. */
bool output_has_colour(FILE *stream);

#endif
