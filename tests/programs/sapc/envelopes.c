/* Each irqNinthand gives its handler the course's StackLayout by value, and survives its reuse. */
#include <assert.h>
#include <cpu.h>
#include <pic.h>
#include <stdio.h>

enum {
    CARRY = 0x001,
    DIRECTION = 0x400
};

typedef struct {
    unsigned regs[5], pc;
    unsigned short cs, code;
    unsigned eflags;
} StackLayout;

static StackLayout seen;
static unsigned handler_eflags;
static int last_irq = -1;

/* At -O2 the handler jumps here, with these arguments written over its own parameter. */
void overwrite(int irq, int, int, int, int, int, int, int);
__attribute__((weak)) void overwrite(int irq, int a, int b, int c, int d, int e, int f, int g)
{
    last_irq = irq + a + b + c + d + e + f + g;
}

#define EACH_IRQ(apply)                                                                            \
    apply(0) apply(1) apply(2) apply(3) apply(4) apply(5) apply(6) apply(7) apply(8) apply(9)      \
        apply(10) apply(11) apply(12) apply(13) apply(14) apply(15)

#define HANDLER(n)                                                                                 \
    extern IntHandler irq##n##inthand;                                                             \
    void irq##n##inthandc(StackLayout frame)                                                       \
    {                                                                                              \
        seen = frame;                                                                              \
        handler_eflags = get_eflags();                                                             \
        overwrite(n, 0, 0, 0, 0, 0, 0, 0);                                                         \
    }
EACH_IRQ(HANDLER)

#define ENVELOPE(n) irq##n##inthand,
static IntHandler *const envelopes[] = {EACH_IRQ(ENVELOPE)};

int main(void)
{
    for (int irq = 0; irq < 16; irq++) {
        unsigned ecx = 1, edx = 2, eax = 3, after, eflags, es;

        set_intr_gate(0x80, envelopes[irq]);
        __asm__ volatile("pushl %%es; pushl $0; popl %%es; std; stc; int $0x80\n"
                         "1: pushfl; popl %4; cld; movl %%es, %5; popl %%es; movl $1b, %3"
                         : "+c"(ecx), "+d"(edx), "+a"(eax), "=r"(after), "=r"(eflags), "=r"(es)
                         :
                         : "memory");
        assert(last_irq == irq && !(handler_eflags & DIRECTION));
        assert(ecx == 1 && edx == 2 && eax == 3 && es == 0);
        assert(seen.regs[0] == 1 && seen.regs[1] == 2 && seen.regs[2] == 3);
        assert((seen.regs[3] & 0xffff) == KERNEL_DS && (seen.regs[4] & 0xffff) == 0);
        assert(seen.pc == after && seen.cs == KERNEL_CS && seen.eflags == eflags);
        assert((eflags & CARRY) && (eflags & DIRECTION));
    }
    printf("%d envelopes\n", last_irq + 1);
    return 0;
}
