/* What the test kernels share: a PC with an IDT and a PIC, and work in a known proportion.
 * They use nothing from sapc/ or startup/. Valid as C and as C++. */
#ifndef BASE_H
#define BASE_H

/* Not the usual ones, so that a sampler that assumes any is found out. */
#define CODE_SELECTOR 0x30
#define DATA_SELECTOR 0x38
#define OWN_SELECTOR  0x08 /* for GS: this CPU's data */

#ifndef __ASSEMBLER__
#include <pcsampler.h>

#ifdef __cplusplus
extern "C" {
#endif

struct frame {
    unsigned edi, esi, ebp, unused_esp, ebx, edx, ecx, eax;
    unsigned vector;
    unsigned eip, cs, eflags;
};

extern void (*handlers[256])(struct frame *frame);

/* Each kernel has one. The scenario is the last word of the Multiboot command line. */
void kernel_main(void);
int scenario_is(const char *name);

void load_idt(unsigned gates);
/* With every IRQ masked. */
void start_pic(unsigned vector_base);
/* The kernel's own 100 Hz tick, on IRQ0. */
void start_tick(unsigned vector_base);
extern volatile unsigned ticks;

void print(const char *text);
/* A line "name=number", for the test to read. */
void show(const char *name, unsigned number);
__attribute__((noreturn)) void stop(unsigned status);

/* Each round takes 1 ms of the instruction clock: three quarters in hot, the rest in cool. */
void work(unsigned rounds);
void hot(void);
void cool(void);

static inline void port_write(unsigned short port, unsigned char value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

static inline unsigned char port_read(unsigned short port)
{
    unsigned char value;
    __asm__ volatile("inb %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

/* Under the instruction clock, in nanoseconds. */
static inline unsigned long long now(void)
{
    unsigned long long cycles;
    __asm__ volatile("rdtsc" : "=A"(cycles));
    return cycles;
}

#ifdef __cplusplus
}
#endif

#endif
#endif
