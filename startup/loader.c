/* Tutor's main in loader.elf, which runs, and can sample, a .lnx that cannot boot by itself.
 * pcsamp has read and checked the file, and hands over the memory that it describes. */
#include "instructions.h"
#include "record/control.h"
#include "record/follow.h"
#include "tutor.h"

static struct loader_module module;

void tutor_main(const struct multiboot_info *boot)
{
    const struct loader_module *given = boot->modules[0].start;
    const char *table = (const char *)(given + 1);

    tutor_read_options(boot);
    copy_bytes(&module, given, sizeof module);
    copy_bytes((void *)LOADER_TABLE_START, table, module.table_size);
    copy_bytes((void *)PROGRAM_START, table + module.table_size, module.memory_size);
    tutor_layout = module.layout;
    tutor_run();
}

/* The sampler runs on the loader's own copy of the library, which the program cannot reach. */
void tutor_before_program(void)
{
    if (!module.is_sampled)
        return;
    pcsamp_follow_program();
    pcsamp_session_begin(module.table_size ? (const void *)LOADER_TABLE_START : 0);
}

void tutor_after_program(void)
{
    pcsamp_session_end();
}
