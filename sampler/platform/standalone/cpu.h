/* The core's platform calls in a kernel with no SAPC library, under names that are ours. */
#ifndef PCSAMP_STANDALONE_CPU_H
#define PCSAMP_STANDALONE_CPU_H

#include "x86/x86.h"

#define KERNEL_BASE_LA 0 /* segments are flat */

#define outpt         port_write
#define inpt          port_read
#define cli           disable_interrupts
#define get_eflags    read_eflags
#define set_eflags    write_eflags
#define locate_idt    pcsamp_locate_idt
#define set_intr_gate pcsamp_set_intr_gate
#define printf        pcsamp_printf
#define qsort         pcsamp_qsort

void pcsamp_locate_idt(unsigned *limit, char **base);
void pcsamp_set_intr_gate(int vector, void (*handler)(void));

#endif
