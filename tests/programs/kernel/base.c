#include "base.h"

enum {
    PIC_COMMAND = 0x20,
    PIC_DATA = 0x21,
    SECOND_PIC_COMMAND = 0xa0,
    SECOND_PIC_DATA = 0xa1,
    PIC_INITIALISE = 0x11,
    PIC_END_OF_INTERRUPT = 0x20,
    PIT_COUNTER = 0x40,
    PIT_COMMAND = 0x43,
    PIT_SQUARE_WAVE = 0x36,
    PIT_DIVISOR = 11932,
    COM1_DATA = 0x3f8,
    COM1_STATUS = 0x3fd,
    COM1_HAS_ROOM = 0x20,
    QEMU_EXIT = 0xf4,
    INTERRUPT_GATE = 0x8e00,
    MULTIBOOT_COMMAND_LINE = 4,
    STATUS_TRAP = 3
};

extern const char trap_entries[256][16];
void (*handlers[256])(struct frame *frame);
volatile unsigned ticks;
static char scenario[32];

void print(const char *text)
{
    for (; *text; text++) {
        while (!(port_read(COM1_STATUS) & COM1_HAS_ROOM))
            continue;
        port_write(COM1_DATA, (unsigned char)*text);
    }
}

void show(const char *name, unsigned number)
{
    char digits[12], *next = digits + sizeof digits;

    *--next = 0;
    *--next = '\n';
    do
        *--next = (char)('0' + number % 10);
    while (number /= 10);
    print(name);
    print("=");
    print(next);
}

void stop(unsigned status)
{
    port_write(QEMU_EXIT, (unsigned char)status);
    for (;;)
        __asm__ volatile("cli; hlt");
}

PCSAMP_CALL void trap(struct frame *frame)
{
    if (handlers[frame->vector]) {
        handlers[frame->vector](frame);
        return;
    }
    show("unexpected_trap", frame->vector);
    stop(STATUS_TRAP);
}

void load_idt(unsigned gates)
{
    static unsigned idt[256][2];
    struct __attribute__((packed)) {
        unsigned short limit;
        const void *base;
    } table = {gates ? (unsigned short)(gates * 8 - 1) : 0, idt};

    for (unsigned vector = 0; vector < gates && !idt[gates - 1][0]; vector++) {
        unsigned entry = (unsigned)trap_entries[vector];

        idt[vector][0] = CODE_SELECTOR << 16 | (entry & 0xffff);
        idt[vector][1] = (entry & 0xffff0000) | INTERRUPT_GATE;
    }
    __asm__ volatile("lidt %0" : : "m"(table) : "memory");
}

void start_pic(unsigned vector_base)
{
    port_write(PIC_COMMAND, PIC_INITIALISE);
    port_write(PIC_DATA, (unsigned char)vector_base);
    port_write(PIC_DATA, 1 << 2); /* the second is on IRQ2 */
    port_write(PIC_DATA, 1);      /* 8086 mode */
    port_write(PIC_DATA, 0xff);
    port_write(SECOND_PIC_COMMAND, PIC_INITIALISE);
    port_write(SECOND_PIC_DATA, (unsigned char)(vector_base + 8));
    port_write(SECOND_PIC_DATA, 2);
    port_write(SECOND_PIC_DATA, 1);
    port_write(SECOND_PIC_DATA, 0xff);
}

static void tick(__attribute__((unused)) struct frame *frame)
{
    ticks++;
    port_write(PIC_COMMAND, PIC_END_OF_INTERRUPT);
}

void start_tick(unsigned vector_base)
{
    handlers[vector_base] = tick;
    port_write(PIT_COMMAND, PIT_SQUARE_WAVE);
    port_write(PIT_COUNTER, PIT_DIVISOR & 0xff);
    port_write(PIT_COUNTER, PIT_DIVISOR >> 8);
    port_write(PIC_DATA, port_read(PIC_DATA) & 0xfe);
}

/* 250 instructions a turn, whatever the compiler. QEMU runs such straight code fast. */
#define SPIN(turns)                                                                                \
    unsigned left = turns;                                                                         \
    __asm__ volatile("1: .rept 248; nop; .endr; decl %0; jnz 1b" : "+r"(left))

__attribute__((noinline)) void hot(void)
{
    SPIN(375);
}

__attribute__((noinline)) void cool(void)
{
    SPIN(125);
}

__attribute__((noinline)) void work(unsigned rounds)
{
    while (rounds--) {
        hot();
        cool();
    }
}

int scenario_is(const char *name)
{
    const char *chosen = scenario;

    while (*name && *name == *chosen)
        name++, chosen++;
    return *name == *chosen;
}

PCSAMP_CALL void begin(const char *const *multiboot)
{
    unsigned length = 0;

    for (const char *next = multiboot[MULTIBOOT_COMMAND_LINE]; *next; next++) {
        if (*next == ' ')
            length = 0;
        else if (length < sizeof scenario - 1)
            scenario[length++] = *next;
    }
    scenario[length] = 0;
    kernel_main();
    stop(0);
}
