#include "apic.h"

#include "memory.h"
#include "processors.h"
#include "settings.h"
#include "x86.h"

enum {
    LOCAL_SPURIOUS = 0x0f0,
    LOCAL_COMMAND = 0x300,
    LOCAL_TIMER = 0x320,
    LOCAL_LINT0 = 0x350,
    VECTOR_AT_RESET = 0xff,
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

    PATIENCE = 1000
};

static struct {
    unsigned entry;
    pcsamp_word low, high;
} as_found;

/* Where the tables cannot be read, a kernel is trusted to keep its devices mapped. */
int pcsamp_device_is_mapped(volatile void *device)
{
    return pcsamp_memory_lookup((pcsamp_word)device) != PCSAMP_UNMAPPED;
}

static volatile pcsamp_word *local(unsigned offset)
{
    return device_register(pcsamp_settings.local_apic, offset);
}

int pcsamp_apic_blocks_pic(void)
{
    if (!pcsamp_has_apic() || !pcsamp_memory_probe((pcsamp_word)local(LOCAL_LINT0)))
        return 0;

    /* Bochs's BIOS leaves LINT0 masked and Bochs ignores it, so only a kernel's mask is believed.
     */
    int kernel_uses_apic = !(*local(LOCAL_TIMER) & ENTRY_MASKED) ||
                           (*local(LOCAL_SPURIOUS) & VECTOR_AT_RESET) != VECTOR_AT_RESET;
    return kernel_uses_apic && (*local(LOCAL_LINT0) & ENTRY_MASKED);
}

/* Only the command's low word is written, so the kernel's own half-written command survives. */
void pcsamp_apic_nmi_to_others(void)
{
    if (!pcsamp_device_is_mapped(pcsamp_settings.local_apic))
        return;
    for (unsigned tries = 0; tries < PATIENCE && (*local(LOCAL_COMMAND) & COMMAND_PENDING); tries++)
        relax();
    *local(LOCAL_COMMAND) = COMMAND_TO_ALL_OTHERS | COMMAND_ASSERT | APIC_AS_NMI;
}

static volatile pcsamp_word *io(unsigned index)
{
    *device_register(pcsamp_settings.io_apic, IO_SELECT) = index;
    return device_register(pcsamp_settings.io_apic, IO_WINDOW);
}

int pcsamp_apic_check_pin(unsigned pin)
{
    if (!pcsamp_memory_probe((pcsamp_word)pcsamp_settings.io_apic))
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
    if (!pcsamp_device_is_mapped(pcsamp_settings.io_apic) ||
        (*io(as_found.entry) & ~(pcsamp_word)ENTRY_STATUS) != APIC_AS_NMI)
        return 0;
    *io(as_found.entry) = as_found.low;
    *io(as_found.entry + 1) = as_found.high;
    return 1;
}
