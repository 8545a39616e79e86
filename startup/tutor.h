/* Tutor: the machine under an SAPC program, named after the lab's monitor. It calls nothing in the
 * program, and lives below it:
 *
 *     0x051000  page directory and tables      0x058000  Tutor's code and data
 *     0x055104  address of the dispatch table  0x100100  the program
 *     0x05604c  IDT, then the GDT              0x3ffff0  top of its stack
 */
#ifndef TUTOR_H
#define TUTOR_H

#include "format/machine.h"

#define TUTOR_CODE_SELECTOR 0x10
#define TUTOR_DATA_SELECTOR 0x18
#define TUTOR_STACK_TOP     0x5788c /* the program's, until it makes its own */
#define TRAP_STUB_BYTES     16
#define TRAP_VECTORS        256

#ifndef __ASSEMBLER__

#include <stdbool.h>

enum {
    PAGE_DIRECTORY = 0x51000,
    PAGE_BYTES = 4096
};

struct multiboot_module {
    const void *start, *end;
    tutor_word name, reserved;
};

struct multiboot_info {
    tutor_word flags, lower_memory, upper_memory, boot_device;
    const char *command_line;
    tutor_word module_count;
    const struct multiboot_module *modules;
};

/* What traps.S pushes, and above it what the CPU pushed. */
struct trap_frame {
    tutor_word edi, esi, ebp, esp, ebx, edx, ecx, eax;
    tutor_word vector, error_code;
    tutor_word eip, cs, eflags;
};

/* image.c or loader.c: boot.S calls it, with paging and interrupts off. */
_Noreturn void tutor_main(const struct multiboot_info *boot);

/* Optional hooks. The second runs however the program ends. */
__attribute__((weak)) void tutor_before_program(void);
__attribute__((weak)) void tutor_after_program(void);

/* tutor.c */
extern struct tutor_layout tutor_layout;
extern bool tutor_is_paced; /* the machine's time should keep up with the wall clock */
void tutor_read_options(const struct multiboot_info *boot);
_Noreturn void tutor_run(void);

/* traps.S */
void tutor_trap_stubs(void);
_Noreturn void tutor_go(tutor_word entry);
void tutor_show_gdb(const struct trap_frame *frame);

/* segments.c, paging.c, pic.c */
void segments_init(void);
void paging_init(tutor_word memory_end);
bool paging_is_stack_guard(tutor_word address);
bool paging_rejoin_code(tutor_word eip);
bool paging_lend_devices(tutor_word address);
bool paging_code_was_changed(void);
void pic_init(void);
bool pic_is_spurious(tutor_word vector);

/* uart_watch.S */
void uart_watch_start(void);

/* ending.c */
void tutor_trap(struct trap_frame *frame);
_Noreturn void tutor_fault(const struct trap_frame *frame);

/* emulator.c */
void emulator_tell(enum tutor_event_kind kind, tutor_word value, tutor_word eip);
_Noreturn void emulator_power_off(unsigned char status);

#endif
#endif
