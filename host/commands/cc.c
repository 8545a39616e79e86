/* pcsamp cc: gcc for the SAPC. */
#include "support/command.h"
#include "support/files.h"
#include "support/messages.h"
#include "support/output.h"
#include "toolchain/build.h"

static void copy_program(const char *from, const char *to)
{
    gsize size;
    g_autofree char *bytes = file_read(from, &size);
    Output *output = output_open(to);

    fwrite(bytes, 1, size, output->stream);
    output_commit(output);
}

static int cc(int argc, char **argv)
{
    if (argc < 2)
        fail_usage("no input file given");
    if (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h"))
        command_parse(&argc, &argv, (const GOptionEntry *const[]){libc_options, NULL});

    g_autoptr(GccArguments) arguments = gcc_arguments_parse(argc - 1, argv + 1);
    const char *output = arguments->output ? arguments->output : "a.out";

    if (!gcc_arguments_link(arguments)) {
        build_without_linking(arguments);
        return 0;
    }
    gcc_arguments_protect_inputs(arguments, output);
    copy_program(build_program(arguments), output);
    return 0;
}

REGISTER_COMMAND(.name = "cc", .operands = "GCC-ARGUMENTS",
                 .summary = "Compile and link for the SAPC, sampler included; -g by default",
                 .example = "pcsamp cc -O2 prog.c -o prog.lnx", .run = cc)
