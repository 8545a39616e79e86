/* pcsamp debug: boots a program under gdb, and stops it at main. */
#include "format_machine.h"
#include "machine/loader.h"
#include "machine/machine.h"
#include "machine/operands.h"
#include "machine/options.h"
#include "machine/symbol_file.h"
#include "machine/workspace.h"
#include "support/command.h"
#include "support/installed.h"
#include "support/messages.h"

static char **gdb_commands;
static gboolean batch;

static const GOptionEntry own_options[] = {
    {"ex", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &gdb_commands,
     "Give gdb this command once the program has stopped; may be repeated", "COMMAND"},
    {"batch", 0, 0, G_OPTION_ARG_NONE, &batch, "Quit after those commands", NULL},
    G_OPTION_ENTRY_NULL,
};

static char *find_gdb(void)
{
    const char *chosen = g_getenv("PCSAMP_GDB");
    char *path = g_find_program_in_path(chosen && *chosen ? chosen : "gdb-multiarch");

    if (!path && !(chosen && *chosen))
        path = g_find_program_in_path("gdb");
    if (!path)
        fail("gdb was not found; install the package gdb, or set PCSAMP_GDB to its path");
    return path;
}

static void add_first_stop(Words *gdb, const Image *image)
{
    static const char *const names[] = {"main", "kmain", "kernel_main", "_start"};

    for (size_t i = 0; image->program && i < G_N_ELEMENTS(names); i++) {
        const Symbol *symbol = program_symbol_named(image->program, names[i]);

        if (symbol && symbol->is_code) {
            words_add(gdb, "-ex", NULL);
            words_add_printf(gdb, "tbreak %s", names[i]);
            words_add(gdb, "-ex", "continue", NULL);
            return;
        }
    }
    if (image_is_sapc(image))
        words_add(gdb, "-ex", "tbreak *" G_STRINGIFY(PROGRAM_ENTRY), "-ex", "continue", NULL);
}

static void add_symbols(Words *gdb, const Image *image)
{
    if (image->program)
        words_add(gdb, "-se",
                  image->program->elf ? image->program->path : symbol_file_write(image->program),
                  NULL);
    if (image->kind == IMAGE_LAB_PROGRAM) {
        g_autofree char *loader = installed_path("loader.elf");
        g_autofree char *quoted = g_shell_quote(loader);

        words_add(gdb, "-ex", NULL);
        words_add_printf(gdb, "with confirm off -- add-symbol-file %s", quoted);
    }
}

static Words *gdb_command(const Image *image, const char *socket)
{
    Words *gdb = words_new();

    g_ptr_array_add(gdb, find_gdb());
    words_add(gdb, "-q", "-iex", "set debuginfod enabled off", "-iex", "set architecture i386",
              NULL);
    add_symbols(gdb, image);
    words_add(gdb, "-ex", NULL);
    words_add_printf(gdb, "target remote %s", socket);
    if (image_is_sapc(image) &&
        (image->kind == IMAGE_LAB_PROGRAM || image_defines(image, "tutor_fault")))
        words_add(gdb, "-ex", "break tutor_fault", NULL);
    add_first_stop(gdb, image);
    for (char **command = gdb_commands; command && *command; command++)
        words_add(gdb, "-ex", *command, NULL);
    if (batch)
        words_add(gdb, "-batch", NULL);
    return gdb;
}

static int debug(int argc, char **argv)
{
    const GOptionEntry *const tables[] = {own_options, machine_option_entries, NULL};
    g_autoptr(GccArguments) operands = operands_parse(argc, argv, tables);
    g_autoptr(Image) image = operands_image(operands);
    Boot boot = {.image = image, .gdb_socket = workspace_path("gdb")};

    if (!image_find_program(image, NULL))
        warn("no ELF file with the symbols of %s was found beside it; name one after it",
             image->path);
    if (image->kind == IMAGE_LAB_PROGRAM)
        boot.loader_module = loader_write_module(image, (LoaderSettings){0});

    g_autoptr(Words) gdb = gdb_command(image, boot.gdb_socket);
    Outcome outcome = machine_run(&boot, &(Observers){.debugger = gdb});
    return outcome_report(&outcome, image);
}

REGISTER_COMMAND(.name = "debug", .operands = "PROGRAM|SOURCES... [-- QEMU-ARGUMENTS]",
                 .summary = "Boot a program with gdb attached, and stop it at main.",
                 .example = "pcsamp debug --ex 'break qsort' prog.lnx", .run = debug)
