/* pcsamp run: boots a program, with its console on standard input and output. */
#include "commands/operands.h"
#include "qemu/loader.h"
#include "qemu/machine.h"
#include "qemu/options.h"
#include "support/command.h"

static int run(int argc, char **argv)
{
    const GOptionEntry *const tables[] = {machine_option_entries, NULL};
    g_autoptr(GccArguments) operands = operands_parse(argc, argv, tables);
    g_autoptr(Image) image = operands_image(operands);
    Boot boot = {.image = image};

    if (image->kind == IMAGE_LAB_PROGRAM)
        boot.loader_module = loader_write_module(
            image, (LoaderSettings){.may_split_page = !machine_options.no_split});

    Outcome outcome = machine_run(&boot, &(Observers){0});
    return outcome_report(&outcome, image);
}

REGISTER_COMMAND(.name = "run", .operands = "PROGRAM|SOURCES... [-- QEMU-ARGUMENTS]",
                 .summary = "Boot a program or a kernel; its console is standard input and output",
                 .example = "pcsamp run --timeout 10 prog.lnx", .run = run)
