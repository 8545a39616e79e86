/* Reads sectors from the first IDE disk with the timer running, and waits for each one's interrupt
 * in a halt, and then in a loop. It prints the shortest and the longest wait of each kind, by the
 * TSC, which counts nanoseconds under -icount. */
#include <stdint.h>

enum {
    SECTORS = 20,
    IDE_DATA = 0x1f0,
    IDE_COUNT = 0x1f2,
    IDE_DRIVE = 0x1f6,
    IDE_COMMAND = 0x1f7,
    IDE_CONTROL = 0x3f6,
    READ_SECTORS = 0x20,
    /* Where the BIOS has left them. */
    TIMER_VECTOR = 0x08,
    DISK_VECTOR = 0x76
};

__asm__(".long 0x1badb002, 0, -0x1badb002\n"
        ".globl _start\n"
        "_start: mov $0x90000, %esp; lgdt gdt_pointer; call kernel_main\n"
        "gdt_pointer: .word 15; .long gdt\n"
        "gdt: .quad 0, 0x00cf9b000000ffff\n"
        "disk_entry: movb $1, is_done\n"
        "timer_entry: push %eax; mov $0x20, %al; out %al, $0xa0; out %al, $0x20; pop %eax; iret");

void disk_entry(void), timer_entry(void);
volatile uint8_t is_done __attribute__((aligned(4096)));
static uint32_t idt[256][2];

static void out(uint16_t port, uint8_t byte)
{
    __asm__ volatile("outb %0, %1" ::"a"(byte), "d"(port));
}

static void print_number(uint32_t number)
{
    for (int shift = 28; shift >= 0; shift -= 4)
        out(0x3f8, "0123456789abcdef"[number >> shift & 15]);
    out(0x3f8, ' ');
}

static uint32_t read_sector(int halts)
{
    is_done = 0;
    out(IDE_COUNT, 1);
    out(IDE_DRIVE, 0xe0);
    out(IDE_COMMAND, READ_SECTORS);

    uint32_t start = (uint32_t)__builtin_ia32_rdtsc(), word;
    while (!is_done)
        if (halts)
            __asm__ volatile("sti; hlt; cli");
        else
            __asm__ volatile("sti; nop; cli");

    uint32_t time = (uint32_t)__builtin_ia32_rdtsc() - start;
    __asm__ volatile("inb %1, %b0" : "=a"(word) : "d"((uint16_t)IDE_COMMAND));
    for (int i = 0; i < 128; i++)
        __asm__ volatile("inl %1, %0" : "=a"(word) : "d"((uint16_t)IDE_DATA));
    return time;
}

static void set_gate(int vector, void (*handler)(void))
{
    idt[vector][0] = 8 << 16 | ((uint32_t)handler & 0xffff);
    idt[vector][1] = ((uint32_t)handler & 0xffff0000) | 0x8e00;
}

void kernel_main(void)
{
    const struct __attribute__((packed)) {
        uint16_t limit;
        void *base;
    } pointer = {sizeof idt - 1, idt};

    set_gate(TIMER_VECTOR, timer_entry);
    set_gate(DISK_VECTOR, disk_entry);
    __asm__ volatile("lidt %0" ::"m"(pointer) : "memory");
    out(0x21, 0xfa);
    out(0xa1, 0xbf);
    out(IDE_CONTROL, 0);
    __asm__ volatile("sti; hlt; cli"); /* for any interrupt that the BIOS has left */
    for (int halts = 1; halts >= 0; halts--) {
        uint32_t shortest = UINT32_MAX, longest = 0;

        for (int i = 0; i < SECTORS; i++) {
            uint32_t time = read_sector(halts);

            shortest = time < shortest ? time : shortest;
            longest = time > longest ? time : longest;
        }
        print_number(shortest);
        print_number(longest);
    }
    out(0xf4, 0);
}
