/* The local APIC, in either of its modes, and the I/O APIC, as far as they carry a timer's NMI. */
#ifndef PCSAMP_APIC_H
#define PCSAMP_APIC_H

#include "format/capture.h"

enum {
    APIC_AS_NMI = 0x400 /* in a message, a redirection entry and an interrupt command alike */
};

/* A device's register, by its offset in bytes. */
static inline volatile pcsamp_word *device_register(volatile void *device, unsigned offset)
{
    return (volatile pcsamp_word *)device + offset / 4;
}

/* Whether the page tables of the moment still map a device that was there before. */
int pcsamp_device_is_mapped(volatile void *device);

/* Where the calls below find the two. */
void pcsamp_apic_locate(volatile void *local_address, volatile void *io_address);

int pcsamp_apic_is_reachable(void);
/* Whether the program is known to take interrupts from the local APIC, */
int pcsamp_apic_is_in_use(void);
/* and to have it shut out the PIC's. */
int pcsamp_apic_blocks_pic(void);

/* Whether it looks as if some of the machine's CPUs had not been started. */
int pcsamp_apic_left_cpus_behind(unsigned machine_cpus);
/* These are safe in the tick. The first takes a vector, or APIC_AS_NMI. */
void pcsamp_apic_interrupt_others(pcsamp_word how);
void pcsamp_apic_end_interrupt(void);

/* 0 if the I/O APIC has that pin free, or an error. */
int pcsamp_apic_check_pin(unsigned pin);
/* Sends a free pin's interrupts to this CPU as NMIs. One pin at a time. */
void pcsamp_apic_route_pin(unsigned pin);
/* Puts it back. False if the program has taken it meanwhile. */
int pcsamp_apic_return_pin(void);

#endif
