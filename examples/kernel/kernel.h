/* A small higher-half kernel that shares one CPU between user programs.
 * To see all that profiling it takes, search for "PCsamp". */
#ifndef KERNEL_H
#define KERNEL_H

/* Memory comes in pages of 4 MiB. Every address space has three:
 *
 *   0x00400000  the task's program, with its stack at the top
 *   0xc0000000  the kernel, at physical address 0
 *   0xfec00000  the I/O APIC, the HPET and the local APIC, for the sampler's NMI clock */
#define USER_BASE   0x00400000
#define KERNEL_BASE 0xc0000000
#define DEVICE_BASE 0xfec00000

#define PAGE_SHIFT    22
#define PAGE_KERNEL   0x83 /* present, writable, large */
#define PAGE_USER     0x87
#define PAGE_UNCACHED 0x10

#define KERNEL_CODE 0x08
#define KERNEL_DATA 0x10
#define USER_CODE   0x1b
#define USER_DATA   0x23
#define TASK_STATE  0x28

#define VECTOR_TIMER       0x20
#define VECTOR_SYSTEM_CALL 0x80
#define VECTOR_COUNT       0x81
#define TRAP_ENTRY_BYTES   16

#ifndef __ASSEMBLER__

/* What the CPU and boot.S push on a trap. */
struct frame {
    unsigned edi, esi, ebp, unused_esp, ebx, edx, ecx, eax;
    unsigned es, ds, vector, error;
    unsigned eip, cs, eflags;
    unsigned esp, ss; /* only from user mode */
};

static inline unsigned char port_read(unsigned short port)
{
    unsigned char value;

    __asm__ volatile("inb %1, %0" : "=a"(value) : "Nd"(port));
    return value;
}

static inline void port_write(unsigned short port, unsigned char value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

/* boot.S */
extern unsigned kernel_directory[1024];
extern const char trap_entries[VECTOR_COUNT][TRAP_ENTRY_BYTES];
extern const char primes_elf[], sort_elf[];
_Noreturn void resume(struct frame *frame);

/* machine.c */
void machine_start(void);
_Noreturn void machine_stop(unsigned char status);
void machine_set_trap_stack(void *top);
void machine_acknowledge_timer(void);
void print(const char *text);

/* task.c */
void task_create(const char *name, const char *elf);
void task_end(void);
/* Gives the CPU to the next task. Returns its frame, or null if all have ended. */
struct frame *task_switch(void);

/* main.c */
_Noreturn void kernel_main(void);
struct frame *trap(struct frame *frame);

#endif
#endif
