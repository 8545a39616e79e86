#include "support/command.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/messages.h"

static GSList *commands;
static const Command *running;

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Command *)a)->name, ((const Command *)b)->name);
}

void command_register(const Command *command)
{
    commands = g_slist_insert_sorted(commands, (gpointer)command, compare_names);
}

const GSList *command_list(void)
{
    return commands;
}

const Command *command_named(const char *name)
{
    const GSList *found = g_slist_find_custom(commands, &(Command){.name = name}, compare_names);

    return found ? found->data : NULL;
}

/* So that a file such as -p.c is taken for no option, here or in the tools that get its name. */
static void shield_file_names(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (argv[i][0] == '-' && strchr(argv[i], '.') &&
            g_file_test(argv[i], G_FILE_TEST_IS_REGULAR))
            argv[i] = g_strconcat("./", argv[i], NULL);
}

int command_run(const Command *command, int argc, char **argv)
{
    g_autofree char *name = g_strconcat("pcsamp ", command->name, NULL);

    g_set_prgname(name);
    running = command;
    shield_file_names(argc, argv);
    return command->run(argc, argv);
}

void command_parse(int *argc, char ***argv, const GOptionEntry *const *tables)
{
    g_autoptr(GOptionContext) context = g_option_context_new(running->operands);
    g_autofree char *example = g_strdup_printf("Example:\n  %s\n", running->example);
    g_autoptr(GError) error = NULL;

    g_option_context_set_summary(context, running->summary);
    g_option_context_set_description(context, example);
    for (; tables && *tables; tables++)
        g_option_context_add_main_entries(context, *tables, NULL);
    if (!g_option_context_parse(context, argc, argv, &error))
        fail_usage("%s", error->message);

    /* GLib leaves "--" in when an operand after it starts with a dash. */
    char **separator = *argv;
    while (*separator && !g_str_equal(*separator, "--"))
        separator++;
    if (*separator)
        memmove(separator, separator + 1,
                (gsize)(*argv + (*argc)-- - separator) * sizeof *separator);
}

void fail_usage(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (running)
        note("error: %s\nusage: pcsamp %s %s\n`pcsamp %s --help` lists the options.", message,
             running->name, running->operands, running->name);
    else
        note("error: %s\n`pcsamp --help` lists the commands.", message);
    exit(EXIT_USAGE);
}
