#include "record/alarm.h"

#define HPET_CONFIG           0xfed00010U
#define HPET_COUNTER          0xfed000f0U
#define TIMER_CONFIG          0xfed00140U
#define TIMER_COMPARATOR      0xfed00148U
#define TIMER_MESSAGE_DATA    0xfed00150U
#define TIMER_MESSAGE_ADDRESS 0xfed00154U
#define FIRST_LOCAL_APIC      0xfee00000U

enum {
    HPET_COUNTING = 1,
    TIMER_ENABLED = 1 << 2,
    TIMER_32_BITS = 1 << 8,
    TIMER_SENDS_MESSAGES = 1 << 14,
    TIMER_CAN_SEND_MESSAGES = 1 << 15,
    TIMER_AS_ALARM = TIMER_ENABLED | TIMER_32_BITS | TIMER_SENDS_MESSAGES,
    MESSAGE_SMI = 2 << 8
};

/* SeaBIOS puts system-management memory at 0xa0000. QEMU saves the CPU at its end. */
enum {
    HANDLER_FIRST_PUSH = 0xa7ffc,
    SAVED_STATE = 0xaff14
};

typedef struct {
    guint32 cr4, unused_tables[35];
    guint32 ss_base, es, cs, unused_selectors[8];
    guint32 registers[REGISTER_COUNT];
    guint32 eflags, cr3, cr0;
} SavedState;

G_STATIC_ASSERT(SAVED_STATE + offsetof(SavedState, ss_base) == 0xaffa4);
G_STATIC_ASSERT(SAVED_STATE + sizeof(SavedState) == 0xb0000);

void alarm_watch(Gdb *gdb, bool on)
{
    gdb_ask(gdb, "%c2,%x,4", on ? 'Z' : 'z', HANDLER_FIRST_PUSH);
}

/* The kernel may write to that address too: it is the VGA's, or any process's. */
static bool is_in_handler(Gdb *gdb, GuestCpu *cpu)
{
    return guest_read_cpu(gdb, 0, cpu) && !guest_is_paging(cpu) &&
           cpu->registers[REGISTER_ESP] == HANDLER_FIRST_PUSH;
}

GdbStop alarm_run(Gdb *gdb, gint64 microseconds)
{
    GdbStop stop;
    GuestCpu cpu;

    do
        stop = gdb_run(gdb, microseconds);
    while (stop == GDB_STOP_WATCHPOINT && !is_in_handler(gdb, &cpu));
    if (stop != GDB_STOP_INTERRUPT || !is_in_handler(gdb, &cpu))
        return stop;

    /* When our interrupt crosses with the watchpoint, QEMU reports only the first, and aborts later
     * over the second. A breakpoint on the spot makes it report that too. */
    gdb_ask(gdb, "Z1,%x,1", cpu.registers[REGISTER_EIP]);
    bool had_crossed = gdb_reply_stop(gdb_ask(gdb, "c")) == GDB_STOP_WATCHPOINT;
    gdb_ask(gdb, "z1,%x,1", cpu.registers[REGISTER_EIP]);
    return had_crossed ? GDB_STOP_WATCHPOINT : stop;
}

bool alarm_ensure(Alarm *alarm, guint32 ticks)
{
    Gdb *gdb = alarm->gdb;
    guint32 config = guest_read_word(gdb, HPET_CONFIG), timer = guest_read_word(gdb, TIMER_CONFIG);
    bool is_ours = (timer & TIMER_AS_ALARM) == TIMER_AS_ALARM &&
                   guest_read_word(gdb, TIMER_MESSAGE_DATA) == MESSAGE_SMI;

    if (!(timer & TIMER_CAN_SEND_MESSAGES) || (timer & TIMER_ENABLED && !is_ours))
        return false;
    if (!(config & HPET_COUNTING) && alarm->started_counter)
        return false;

    guint32 now = guest_read_word(gdb, HPET_COUNTER);
    if (is_ours && guest_read_word(gdb, TIMER_COMPARATOR) - now <= 2 * ticks)
        return true;
    guest_write_word(gdb, TIMER_MESSAGE_ADDRESS, FIRST_LOCAL_APIC);
    guest_write_word(gdb, TIMER_MESSAGE_DATA, MESSAGE_SMI);
    guest_write_word(gdb, TIMER_CONFIG, TIMER_AS_ALARM);
    alarm->counter = now;
    alarm_set(alarm, ticks);
    guest_write_word(gdb, HPET_CONFIG, config | HPET_COUNTING);
    alarm->started_counter = true;
    return true;
}

void alarm_set(Alarm *alarm, guint32 ticks)
{
    alarm->ticks = ticks;
    guest_write_word(alarm->gdb, TIMER_COMPARATOR, alarm->counter + ticks);
}

guint32 alarm_elapsed(Alarm *alarm)
{
    guint32 before = alarm->counter;

    alarm->counter = guest_read_word(alarm->gdb, HPET_COUNTER);
    /* A kernel may set the counter back. */
    return (guint32)MAX((gint32)(alarm->counter - before), 0);
}

/* Only the CPU itself sees system-management memory, so these two look through its eyes. */
bool alarm_read_cpu(const Alarm *alarm, GuestCpu *cpu)
{
    SavedState saved;

    guest_use_physical_addresses(alarm->gdb, false);
    bool was_read = gdb_read(alarm->gdb, SAVED_STATE, &saved, sizeof saved);
    guest_use_physical_addresses(alarm->gdb, true);
    if (!was_read)
        return false;
    *cpu = (GuestCpu){.eflags = saved.eflags,
                      .cs = saved.cs,
                      .stack_base = saved.ss_base,
                      .cr0 = saved.cr0,
                      .cr3 = saved.cr3,
                      .cr4 = saved.cr4};
    memcpy(cpu->registers, saved.registers, sizeof cpu->registers);
    return true;
}

void alarm_resume_at(const Alarm *alarm, guint32 eip)
{
    guest_use_physical_addresses(alarm->gdb, false);
    guest_write_word(alarm->gdb, SAVED_STATE + offsetof(SavedState, registers[REGISTER_EIP]), eip);
    guest_use_physical_addresses(alarm->gdb, true);
}
