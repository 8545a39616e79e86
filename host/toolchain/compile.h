/* gcc's command line, taken apart, and carried out for the SAPC. */
#ifndef TOOLCHAIN_COMPILE_H
#define TOOLCHAIN_COMPILE_H

#include <stdbool.h>

#include "support/process.h"

typedef struct {
    Words *options;   /* all but the inputs, -x and -o */
    Words *inputs;    /* files and -l libraries, in their order */
    Words *languages; /* for each input, what -x said, or "none" */
    char *output;     /* NULL without -o */
} GccArguments;

/* Exits with a usage error if an option lacks its value. */
GccArguments *gcc_arguments_parse(int count, char *const *words);
void gcc_arguments_free(GccArguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GccArguments, gcc_arguments_free)

/* Whether the option's value is the next word. */
bool gcc_option_takes_value(const char *option);
/* Whether the name is that of a source, an object or an archive. */
bool gcc_takes_file(const char *path);
/* False with -c, -S, -E and the like, and with no input. */
bool gcc_arguments_link(const GccArguments *arguments);

/* Exits with a usage error if writing that file would destroy an input. */
void gcc_arguments_protect_inputs(const GccArguments *arguments, const char *output);

/* These exit 1 after the compiler's own messages. */
void compile_without_linking(const GccArguments *arguments);
/* Returns the program's path in the workspace. */
const char *compile_and_link(const GccArguments *arguments);

#endif
