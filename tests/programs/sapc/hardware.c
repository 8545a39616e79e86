/* The functions for the CPU, the gates, the PIC and the page table. */
#include <assert.h>
#include <cpu.h>
#include <gates.h>
#include <mmu.h>
#include <pic.h>
#include <serial.h>

enum {
    INTERRUPTS_ON = 0x200
};

void set_trap_gate(int n, IntHandler *handler);
void debug_set_trap_gate(int n, IntHandler *handler, int debug);

static void check_gates(void)
{
    unsigned limit;
    char *base;

    locate_gdt(&limit, &base);
    assert(limit > KERNEL_DS);
    locate_idt(&limit, &base);
    assert(limit == 0x7ff);

    const Gate_descriptor *idt = (Gate_descriptor *)(base - KERNEL_BASE_LA);

    set_intr_gate(0x80, (IntHandler *)0x12345678);
    assert(idt[0x80].addr_hi == 0x1234 && idt[0x80].addr_lo == 0x5678);
    assert(idt[0x80].selector == 0x10 && idt[0x80].flags == 0x8e);
    set_trap_gate(0xff, (IntHandler *)1);
    assert(idt[0xff].flags == 0x8f);
    debug_set_trap_gate(0x81, (IntHandler *)1, 0);
    debug_set_intr_gate(0x82, (IntHandler *)0xabcdef, 1);
    debug_set_intr_gate(0x100, (IntHandler *)1, 1);
    assert(idt[0x81].flags == 0x8f && idt[0x82].flags == 0x8e);
}

static int masks(void)
{
    return inpt(PIC_SLAVE1) << 8 | inpt(PIC_MASTER1);
}

static void check_pic(void)
{
    cli();
    outpt(PIC_MASTER1, 0xff);
    outpt(PIC_SLAVE1, 0xff);
    for (int irq = 0; irq < 16; irq++) {
        pic_enable_irq(irq);
        assert(masks() == (irq == 2 ? 0xffff : 0xffff - (1 << irq)));
        pic_disable_irq(irq);
        assert(masks() == 0xffff);
    }
    assert(!(get_eflags() & INTERRUPTS_ON));
    sti();
    assert(get_eflags() & INTERRUPTS_ON);
}

static void check_memory(void)
{
    const volatile PTE *pages = (PTE *)(get_cr3() + PAGESIZE);
    const volatile PTE *first = &pages[USER_MEM_START / PAGESIZE];

    set_user_pages_uncacheable();
    assert((first->flags & PTE_PCD) && !(first[-1].flags & PTE_PCD));
    assert(pages[USER_MEM_END / PAGESIZE - 1].flags & PTE_PCD);
    set_user_pages_cacheable();
    assert(!(first->flags & PTE_PCD) && first->pf_addr / PAGESIZE == USER_MEM_START / PAGESIZE);

    cpu_cache_off();
    assert(get_cr0() & CR0_CD);
    cpu_cache_on();
    assert((get_cr0() & (CR0_PG | CR0_CD | CR0_NW | CR0_PE)) == (CR0_PG | CR0_PE));

    __asm__ volatile("movl %0, %%cr2" : : "r"(0xbad));
    assert(get_cr2() == 0xbad);
}

int main(void)
{
    outpt(COM1_BASE + UART_SCR, 0x5a);
    assert(inpt(COM1_BASE + UART_SCR) == 0x5a);
    check_gates();
    check_pic();
    check_memory();
    return 0;
}
