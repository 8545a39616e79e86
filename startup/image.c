/* Tutor's main in a self-booting image, where the boot loader has put the program in place. */
#include "tutor.h"

/* From the linker script. Each is a value, not a variable, and 0 if it is left out. */
__attribute__((weak)) extern const char tutor_guard_page[], tutor_has_all_memory[];

void tutor_main(const struct multiboot_info *boot)
{
    tutor_read_options(boot);
    tutor_layout.entry = PROGRAM_ENTRY;
    tutor_layout.guard_page = (tutor_word)tutor_guard_page;
    tutor_layout.silent_exits = true;
    tutor_layout.has_all_memory = (tutor_word)tutor_has_all_memory;
    tutor_run();
}
