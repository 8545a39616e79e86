/* The platform calls of cpu.h and output.h, in a kernel that may have no library at all. */
#include "cpu.h"

#include "platform/output.h"

enum {
    COM1_PORT = 0x3f8,
    REAL_MODE_LIMIT = 0x3ff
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
    set_gate((struct gate *)read_idtr().base + vector, handler);
}

unsigned pcsamp_default_uart(void)
{
    return COM1_PORT;
}
