/* The subcommands. Each file of commands/ enters its own with REGISTER_COMMAND. */
#ifndef SUPPORT_COMMAND_H
#define SUPPORT_COMMAND_H

#include <glib.h>

typedef struct {
    const char *name;
    const char *operands;              /* as the usage line shows them */
    const char *summary;               /* one line */
    const char *example;               /* a whole command line */
    int (*run)(int argc, char **argv); /* argv[0] is the name; returns the exit status */
} Command;

void command_register(const Command *command);

#define REGISTER_COMMAND(...)                                                                      \
    __attribute__((constructor)) static void register_this_command(void)                           \
    {                                                                                              \
        static const Command command = {__VA_ARGS__};                                              \
        command_register(&command);                                                                \
    }

/* Of Command, by name. */
const GSList *command_list(void);
/* NULL if there is none. */
const Command *command_named(const char *name);
int command_run(const Command *command, int argc, char **argv);

/* Takes the running command's options out of argv, and leaves its name and its operands.
 * `tables` ends with NULL, and may be NULL. Answers --help, and exits on a bad option.
 * Give text options G_OPTION_ARG_FILENAME, which takes any bytes in any locale. */
void command_parse(int *argc, char ***argv, const GOptionEntry *const *tables);

/* Exits with status 2, after the running command's usage. */
G_NORETURN void fail_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
