#include "gdb/guest.h"

#include "format/capture.h"

enum {
    CR0_PROTECTED = 1,
    CR0_PAGING_BIT = 31,
    CR4_LARGE_PAGES = 1 << 4,
    CR4_PAE = 1 << 5,
    EFLAGS_INTERRUPTS = 1 << 9,
    EFLAGS_VIRTUAL_8086 = 1 << 17,
    SELECTOR_PRIVILEGE = 3,
    PAGE_PRESENT = 1,
    PAGE_LARGE = 1 << 7,
    STUB_REGISTER_BYTES = 344, /* qemu-system-x86_64 has others */
    PAGE_BITS = 12,
    PAE_ROOT_BITS = 5 /* the alignment of the topmost table */
};

/* The start of qemu-system-i386's reply to "g". */
typedef struct {
    guint32 registers[REGISTER_COUNT];
    guint32 eflags, cs, other_selectors[5];
    guint32 fs_base, gs_base, kernel_gs_base;
    guint32 cr0, cr2, cr3, cr4;
} StubRegisters;

guint guest_count_cpus(Gdb *gdb)
{
    guint count = 1;

    /* Threads count from 1, and "T" asks whether one exists. */
    while (count < PCSAMP_CPU_MAX && g_str_equal(gdb_ask(gdb, "T%x", count + 1), "OK"))
        count++;
    return count;
}

bool guest_read_cpu(Gdb *gdb, guint number, GuestCpu *cpu)
{
    StubRegisters stub;

    gdb_ask(gdb, "Hg%x", number + 1);

    const char *reply = gdb_ask(gdb, "g");
    if (strlen(reply) != 2 * STUB_REGISTER_BYTES ||
        gdb_reply_bytes(reply, &stub, sizeof stub) != sizeof stub)
        return false;
    *cpu = (GuestCpu){
        .eflags = stub.eflags, .cs = stub.cs, .cr0 = stub.cr0, .cr3 = stub.cr3, .cr4 = stub.cr4};
    memcpy(cpu->registers, stub.registers, sizeof cpu->registers);
    return true;
}

bool guest_is_paging(const GuestCpu *cpu)
{
    return cpu->cr0 >> CR0_PAGING_BIT;
}

bool guest_is_8086(const GuestCpu *cpu)
{
    return !(cpu->cr0 & CR0_PROTECTED) || cpu->eflags & EFLAGS_VIRTUAL_8086;
}

bool guest_is_in_user_mode(const GuestCpu *cpu)
{
    return cpu->cr0 & CR0_PROTECTED &&
           (cpu->eflags & EFLAGS_VIRTUAL_8086 || cpu->cs & SELECTOR_PRIVILEGE);
}

bool guest_takes_interrupts(const GuestCpu *cpu)
{
    return cpu->eflags & EFLAGS_INTERRUPTS;
}

bool guest_use_physical_addresses(Gdb *gdb, bool physical)
{
    return g_str_equal(gdb_ask(gdb, "Qqemu.PhyMemMode:%d", physical), "OK");
}

guint32 guest_read_word(Gdb *gdb, guint32 address)
{
    guint32 value;

    return gdb_read(gdb, address, &value, sizeof value) ? GUINT32_FROM_LE(value) : 0;
}

void guest_write_word(Gdb *gdb, guint32 address, guint32 value)
{
    gdb_ask(gdb, "M%x,4:%08x", address, GUINT32_SWAP_LE_BE(value));
}

static guint32 low_bits(guint32 value, guint count)
{
    return value & ((1U << count) - 1);
}

bool guest_translate(Gdb *gdb, const GuestCpu *cpu, guint32 linear, guint32 *physical)
{
    bool pae = cpu->cr4 & CR4_PAE;
    guint index_bits = pae ? 9 : 10, entry_bytes = pae ? 8 : 4;
    guint32 table = cpu->cr3 - low_bits(cpu->cr3, pae ? PAE_ROOT_BITS : PAGE_BITS);

    *physical = linear;
    if (!guest_is_paging(cpu))
        return true;
    for (guint shift = PAGE_BITS + index_bits * (pae ? 2 : 1);; shift -= index_bits) {
        guint32 index = low_bits(linear >> shift, index_bits);
        guint32 entry = guest_read_word(gdb, table + index * entry_bytes);

        if (!(entry & PAGE_PRESENT))
            return false;
        if (shift == PAGE_BITS || (entry & PAGE_LARGE && cpu->cr4 & (CR4_LARGE_PAGES | CR4_PAE))) {
            *physical = entry - low_bits(entry, shift) + low_bits(linear, shift);
            return true;
        }
        table = entry - low_bits(entry, PAGE_BITS);
    }
}
