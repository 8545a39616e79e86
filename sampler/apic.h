/* The local APIC and the I/O APIC, as far as they carry a timer's NMI. */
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

/* In the tick: whether the page tables of the moment still map a device that was there before. */
int pcsamp_device_is_mapped(volatile void *device);

/* Whether the local APIC is known to shut out the PIC's interrupts. */
int pcsamp_apic_blocks_pic(void);
/* Safe in the tick. */
void pcsamp_apic_nmi_to_others(void);

/* 0 if the I/O APIC has that pin free, or an error. */
int pcsamp_apic_check_pin(unsigned pin);
/* Sends a free pin's interrupts to this CPU as NMIs. One pin at a time. */
void pcsamp_apic_route_pin(unsigned pin);
/* Puts it back. False if the program has taken it meanwhile. */
int pcsamp_apic_return_pin(void);

#endif
