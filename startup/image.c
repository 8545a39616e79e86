/* Tutor's main in a self-booting image, where the boot loader has put the program in place. */
#include "tutor.h"

extern const char tutor_guard_page[]; /* from ld/sapc.ld */

void tutor_main(const struct multiboot_info *boot)
{
    tutor_read_options(boot);
    tutor_layout.entry = PROGRAM_ENTRY;
    tutor_layout.guard_page = (tutor_word)tutor_guard_page;
    tutor_layout.silent_exits = true;
    tutor_run();
}
