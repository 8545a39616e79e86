/* The platform calls of cpu.h and output.h, in a kernel that may have no library at all. */
#include "cpu.h"

#include "output.h"

enum {
    COM1_PORT = 0x3f8,
    REAL_MODE_LIMIT = 0x3ff,
    PRESENT_INTERRUPT_GATE = 0x8e00
};

void pcsamp_locate_idt(unsigned *limit, char **base)
{
    struct table_register idtr = read_idtr();
    int left_by_bios = idtr.base == 0 && (idtr.limit == REAL_MODE_LIMIT || idtr.limit == 0xffff);

    *limit = left_by_bios ? 0 : idtr.limit;
    *base = (char *)idtr.base;
}

void pcsamp_set_intr_gate(int vector, void (*handler)(void))
{
    volatile pcsamp_word *gate = (volatile pcsamp_word *)read_idtr().base + 2 * vector;
    pcsamp_word address = (pcsamp_word)handler;

    gate[0] = (pcsamp_word)read_cs() << 16 | (address & 0xffff);
    gate[1] = (address & 0xffff0000) | PRESENT_INTERRUPT_GATE;
}

unsigned pcsamp_default_uart(void)
{
    return COM1_PORT;
}
