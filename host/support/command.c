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

int command_run(const Command *command, int argc, char **argv)
{
    g_autofree char *name = g_strconcat("pcsamp ", command->name, NULL);

    g_set_prgname(name);
    running = command;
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
