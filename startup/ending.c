/* Every program ends in a trap: `int $3`, exit(N), which is one too, or a fault. */
#include <params.h>
#include <sysapi.h>

#include "devices.h"
#include "instructions.h"
#include "tutor.h"

enum {
    BREAKPOINT = 3,
    DOUBLE_FAULT = 8,
    PAGE_FAULT = 14,
    FAULT_STATUS = 1
};

static void print_text(const char *text)
{
    for (; *text; text++) {
        if (*text == '\n')
            console_put(CONSOLE, '\r');
        console_put(CONSOLE, *text);
    }
}

static void print_digits(tutor_word number, tutor_word base, int width)
{
    if (number >= base || width > 1)
        print_digits(number / base, base, width - 1);
    console_put(CONSOLE, "0123456789abcdef"[number % base]);
}

static void print_word(const char *label, tutor_word value)
{
    print_text(label);
    print_digits(value, 16, 8);
}

static void print_exception(const struct trap_frame *frame)
{
    __asm__ volatile("movl %0, %%dr7" : : "r"(0)); /* the program may have taken gate 1 */
    console_reclaim();
    print_text("Exception ");
    print_digits(frame->vector, 10, 1);
    print_word(" at EIP=", frame->eip);
    print_text(": ");
    print_text(tutor_exception_name(frame->vector));
    print_text("\n");
}

static void print_registers(const struct trap_frame *frame)
{
    print_word("EAX=", frame->eax);
    print_word(" EBX=", frame->ebx);
    print_word(" ECX=", frame->ecx);
    print_word(" EDX=", frame->edx);
    print_word("\nESI=", frame->esi);
    print_word(" EDI=", frame->edi);
    print_word(" EBP=", frame->ebp);
    print_word(" ESP=", frame->esp);
    print_word("\nEFLAGS=", frame->eflags);
    print_word(" CS=", frame->cs & 0xffff);
    print_word(" error=", frame->error_code);
    if (frame->vector == PAGE_FAULT || frame->vector == DOUBLE_FAULT)
        print_word(" CR2=", read_cr2());
    print_text("\n");
}

static _Noreturn void finish(enum tutor_event_kind kind, tutor_word value, tutor_word eip)
{
    static bool finishing; /* the hook can fault, if the program has overwritten it */

    if (!finishing) {
        finishing = true;
        emulator_tell(kind, value, eip);
        if (tutor_after_program)
            tutor_after_program();
        if (paging_code_was_changed())
            emulator_tell(TUTOR_CODE_CHANGED, 0, 0);
        if (*(const tutor_word *)TUTOR_HEAP_RAN_OUT)
            emulator_tell(TUTOR_LACKED_MEMORY, 0, 0);
    }
    emulator_power_off(kind == TUTOR_EXITED ? (unsigned char)value : FAULT_STATUS);
}

static bool stack_overflowed(const struct trap_frame *frame)
{
    return frame->vector == DOUBLE_FAULT && paging_is_stack_guard(read_cr2());
}

void tutor_fault(const struct trap_frame *frame)
{
    print_exception(frame);
    print_registers(frame);
    tutor_show_gdb(frame);
    finish(stack_overflowed(frame) ? TUTOR_STACK_OVERFLOWED : TUTOR_FAULTED, frame->vector,
           frame->eip);
}

void tutor_trap(struct trap_frame *frame)
{
    if (pic_is_spurious(frame->vector))
        return;
    if (frame->vector == PAGE_FAULT && paging_lend_devices(read_cr2()))
        return;
    if (frame->vector == BREAKPOINT && paging_rejoin_code(frame->eip - 1)) {
        frame->eip--;
        return;
    }
    frame->esp = (tutor_word)(frame + 1);
    if (frame->vector != BREAKPOINT)
        tutor_fault(frame);

    bool is_exit = frame->edx == TUTOR_EXIT_MAGIC;
    if (!is_exit || !tutor_layout.silent_exits) {
        print_exception(frame);
        tutor_show_gdb(frame);
    }
    finish(TUTOR_EXITED, is_exit ? frame->eax : 0, frame->eip);
}
