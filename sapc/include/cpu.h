/* Ports, flags, control registers and interrupt gates.
 * Course kernels declare kprintf their own way, so this must not include stdio.h. */
#ifndef CPU_H
#define CPU_H

#include "sapc_defs.h"

#define KERNEL_CS 0x10
#define KERNEL_DS 0x18
#define KERNEL_SS 0x18
#define KERNEL_ES 0x18
/* The linear address at which a program's address 0 appears. */
#define KERNEL_BASE_LA 0xc0000000

#define CR0_PG 0x80000000 /* paging */
#define CR0_CD 0x40000000 /* cache disabled */
#define CR0_NW 0x20000000 /* no write-through */
#define CR0_AM 0x00040000 /* alignment checks */
#define CR0_WP 0x00010000 /* write protection in ring 0 */
#define CR0_NE 0x00000020 /* FPU errors as exceptions */
#define CR0_ET 0x00000010 /* 387 present */
#define CR0_TS 0x00000008 /* task switched */
#define CR0_EM 0x00000004 /* emulate the FPU */
#define CR0_MP 0x00000002 /* monitor the FPU */
#define CR0_PE 0x00000001 /* protected mode */

SAPC_BEGIN_DECLS

/* A function type, not a pointer: `extern IntHandler irq0inthand;`. */
typedef void IntHandler(void);

void outpt(int port, unsigned char value);
unsigned char inpt(int port);

void cli(void);
void sti(void);
unsigned int get_eflags(void);
void set_eflags(unsigned int eflags);

/* The debug forms print the gate if `debug` is not 0. */
void set_intr_gate(int n, IntHandler *handler);
void debug_set_intr_gate(int n, IntHandler *handler, int debug);

/* The base is linear: subtract KERNEL_BASE_LA for a pointer. */
void locate_idt(unsigned int *limit, char **base);
void locate_gdt(unsigned int *limit, char **base);

unsigned int get_cr0(void);
unsigned int get_cr2(void);
unsigned int get_cr3(void);
void set_cr0(unsigned int value);
unsigned int set_cr3(unsigned int value);

/* These need a 486. invd writes the cache back first. */
void invd(void);
void cpu_cache_off(void);
void cpu_cache_on(void);

/* For inlining only: the library's functions, or a program's own, are still the definitions. */
#if defined __OPTIMIZE__ && !defined SAPC_PORT_FUNCTION
#define SAPC_PORT_FUNCTION extern __inline__ __attribute__((__gnu_inline__))
#endif

#ifdef SAPC_PORT_FUNCTION
SAPC_PORT_FUNCTION void outpt(int port, unsigned char value)
{
    __asm__ __volatile__("outb %b0, %w1" : : "a"(value), "Nd"(port));
}

SAPC_PORT_FUNCTION unsigned char inpt(int port)
{
    unsigned char value;
    __asm__ __volatile__("inb %w1, %b0" : "=a"(value) : "Nd"(port));
    return value;
}
#endif

SAPC_END_DECLS

#endif
