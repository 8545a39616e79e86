#include "x86/apic.h"

#include "pcsampler.h"
#include "x86/memory.h"
#include "x86/processors.h"
#include "x86/x86.h"

enum {
    MSR_APIC_BASE = 0x1b,
    BASE_X2APIC = 1 << 10,
    MSR_X2APIC_REGISTERS = 0x800,

    LOCAL_END_OF_INTERRUPT = 0x0b0,
    LOCAL_SPURIOUS = 0x0f0,
    LOCAL_COMMAND = 0x300,
    LOCAL_DESTINATION = 0x310,
    LOCAL_TIMER = 0x320,
    LOCAL_LINT0 = 0x350,
    VECTOR_AT_RESET = 0xff,
    COMMAND_KIND = 0x700,
    COMMAND_INIT = 0x500,
    COMMAND_START = 0x600,
    COMMAND_OF_BIOS = 0xc4610, /* SeaBIOS starts all others, at 0x10000 */
    COMMAND_PENDING = 1 << 12,
    COMMAND_ASSERT = 1 << 14,
    COMMAND_TO_ALL_OTHERS = 3 << 18,

    IO_SELECT = 0x00,
    IO_WINDOW = 0x10,
    IO_VERSION = 0x01, /* these two are reached through the window */
    IO_FIRST_ENTRY = 0x10,
    VERSION_LAST_PIN_SHIFT = 16,
    ENTRY_MASKED = 1 << 16,
    ENTRY_STATUS = 1 << 12 | 1 << 14,
    ENTRY_DESTINATION_SHIFT = 24,

    MAX_SPINS = 1000
};

static volatile void *local_apic, *io_apic;
static int is_x2apic;

static struct {
    unsigned entry;
    pcsamp_word low, high;
} as_found;

/* Where the tables cannot be read, a kernel is trusted to keep its devices mapped. */
int pcsamp_device_is_mapped(volatile void *device)
{
    return pcsamp_memory_lookup((pcsamp_word)device) != PCSAMP_UNMAPPED;
}

static pcsamp_word read_msr(pcsamp_word msr)
{
    pcsamp_word low;

    __asm__ volatile("rdmsr" : "=a"(low) : "c"(msr) : "edx");
    return low;
}

void pcsamp_apic_locate(volatile void *local_address, volatile void *io_address)
{
    local_apic = local_address;
    io_apic = io_address;
    is_x2apic = pcsamp_has_x2apic() && read_msr(MSR_APIC_BASE) & BASE_X2APIC;
}

/* In x2APIC mode the registers are MSRs, and their window in memory is dead. */
static pcsamp_word read_local(unsigned offset)
{
    return is_x2apic ? read_msr(MSR_X2APIC_REGISTERS + offset / 16)
                     : *device_register(local_apic, offset);
}

static void write_local(unsigned offset, pcsamp_word value)
{
    if (is_x2apic)
        __asm__ volatile("wrmsr" : : "c"(MSR_X2APIC_REGISTERS + offset / 16), "a"(value), "d"(0));
    else
        *device_register(local_apic, offset) = value;
}

int pcsamp_apic_is_reachable(void)
{
    return is_x2apic || (pcsamp_has_apic() && pcsamp_memory_probe((pcsamp_word)local_apic));
}

int pcsamp_apic_is_in_use(void)
{
    return pcsamp_apic_is_reachable() &&
           (!(read_local(LOCAL_TIMER) & ENTRY_MASKED) ||
            (read_local(LOCAL_SPURIOUS) & VECTOR_AT_RESET) != VECTOR_AT_RESET);
}

/* Bochs's BIOS leaves LINT0 masked and Bochs ignores it, so only a kernel's mask is believed. */
int pcsamp_apic_blocks_pic(void)
{
    return pcsamp_apic_is_in_use() && read_local(LOCAL_LINT0) & ENTRY_MASKED;
}

/* By this CPU's last command: an INIT, the BIOS's own, or the start of a CPU before the last. */
int pcsamp_apic_left_cpus_behind(unsigned machine_cpus)
{
    pcsamp_word command = read_local(LOCAL_COMMAND);

    if ((command & COMMAND_KIND) == COMMAND_INIT)
        return 1;
    if (command & COMMAND_TO_ALL_OTHERS)
        return command == COMMAND_OF_BIOS;
    return (command & COMMAND_KIND) == COMMAND_START && !is_x2apic &&
           read_local(LOCAL_DESTINATION) >> ENTRY_DESTINATION_SHIFT < machine_cpus - 1;
}

/* Only the command's low word is written, so the kernel's own half-written command survives. */
void pcsamp_apic_interrupt_others(pcsamp_word how)
{
    if (!is_x2apic && !pcsamp_device_is_mapped(local_apic))
        return;
    for (unsigned spins = 0; spins < MAX_SPINS && read_local(LOCAL_COMMAND) & COMMAND_PENDING;
         spins++)
        relax();
    write_local(LOCAL_COMMAND, COMMAND_TO_ALL_OTHERS | COMMAND_ASSERT | how);
}

void pcsamp_apic_end_interrupt(void)
{
    if (is_x2apic || pcsamp_device_is_mapped(local_apic))
        write_local(LOCAL_END_OF_INTERRUPT, 0);
}

static volatile pcsamp_word *io(unsigned index)
{
    *device_register(io_apic, IO_SELECT) = index;
    return device_register(io_apic, IO_WINDOW);
}

int pcsamp_apic_check_pin(unsigned pin)
{
    if (!pcsamp_memory_probe((pcsamp_word)io_apic))
        return PCSAMP_ERROR_UNMAPPED;

    pcsamp_word version = *io(IO_VERSION);
    if (version == ~0U || (version >> VERSION_LAST_PIN_SHIFT & 0xff) < pin)
        return PCSAMP_ERROR_NO_CLOCK;
    return *io(IO_FIRST_ENTRY + 2 * pin) & ENTRY_MASKED ? 0 : PCSAMP_ERROR_CLOCK_IN_USE;
}

void pcsamp_apic_route_pin(unsigned pin)
{
    unsigned entry = IO_FIRST_ENTRY + 2 * pin;

    as_found.entry = entry;
    as_found.low = *io(entry);
    as_found.high = *io(entry + 1);
    *io(entry + 1) = pcsamp_apic_id() << ENTRY_DESTINATION_SHIFT;
    *io(entry) = APIC_AS_NMI;
}

int pcsamp_apic_return_pin(void)
{
    if (!pcsamp_device_is_mapped(io_apic) ||
        (*io(as_found.entry) & ~(pcsamp_word)ENTRY_STATUS) != APIC_AS_NMI)
        return 0;
    *io(as_found.entry) = as_found.low;
    *io(as_found.entry + 1) = as_found.high;
    return 1;
}
