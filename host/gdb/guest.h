/* The CPUs and the memory of a stopped QEMU, as its gdb stub shows them. */
#ifndef GDB_GUEST_H
#define GDB_GUEST_H

#include "gdb/gdb.h"

/* In the order that gdb, DWARF and the SMM state map all share. */
enum {
    REGISTER_ESP = 4,
    REGISTER_EIP = 8,
    REGISTER_COUNT
};

typedef struct {
    guint32 registers[REGISTER_COUNT];
    guint32 eflags, cs;
    guint32 stack_base; /* 0 if it is not known */
    guint32 cr0, cr3, cr4;
} GuestCpu;

guint guest_count_cpus(Gdb *gdb);
bool guest_read_cpu(Gdb *gdb, guint number, GuestCpu *cpu);

bool guest_is_paging(const GuestCpu *cpu);
/* Real mode or virtual 8086 mode. */
bool guest_is_8086(const GuestCpu *cpu);
bool guest_is_in_user_mode(const GuestCpu *cpu);
bool guest_takes_interrupts(const GuestCpu *cpu);

/* Chooses whether the stub's addresses are physical, as the calls below need, or the current
 * CPU's. False if the stub has no such choice. */
bool guest_use_physical_addresses(Gdb *gdb, bool physical);

/* These reach devices too. A word that cannot be read is 0. */
guint32 guest_read_word(Gdb *gdb, guint32 address);
void guest_write_word(Gdb *gdb, guint32 address, guint32 value);
/* Follows that CPU's page tables. False if the address is not mapped. */
bool guest_translate(Gdb *gdb, const GuestCpu *cpu, guint32 linear, guint32 *physical);

#endif
