/* Tutor's main in loader.elf, which runs, and can sample, a .lnx that cannot boot by itself.
 * pcsamp has read and checked the file, and hands over the memory that it describes. */
#include "buffer.h"
#include "instructions.h"
#include "session.h"
#include "tutor.h"

/* The loader only streams, and memory below 1 MiB is short. */
char pcsamp_default_buffer[128 * 1024];
const unsigned pcsamp_default_buffer_size = sizeof pcsamp_default_buffer;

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
    if (module.is_sampled)
        pcsamp_session_begin(module.table_size ? (const void *)LOADER_TABLE_START : 0);
}

void tutor_after_program(void)
{
    pcsamp_session_end();
}
