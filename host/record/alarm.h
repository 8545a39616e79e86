/* Stops QEMU's first CPU at an exact instant of virtual time, with no help from its kernel.
 *
 * A debugger's interrupt lands only between translated blocks, and more often where the host is
 * slow. So the HPET's last timer raises a system-management interrupt instead, which nothing masks
 * and no IDT sees. The CPU saves its registers and enters SeaBIOS, whose first push meets our
 * watchpoint; when it is let go, it returns to the kernel, some dozens of instructions later.
 *
 * The stub must take physical addresses. */
#ifndef RECORD_ALARM_H
#define RECORD_ALARM_H

#include "gdb/guest.h"

enum {
    ALARM_TICKS_A_SECOND = 100000000
};

typedef struct {
    Gdb *gdb;
    bool started_counter;
    guint32 counter; /* when it was last read */
    guint32 ticks;   /* from then to the ring */
} Alarm;

/* Before the machine boots. SeaBIOS raises one such interrupt itself: the alarm is safe to use
 * only if that one gave a GDB_STOP_WATCHPOINT. */
void alarm_watch(Gdb *gdb, bool on);
/* Takes the place of gdb_run while it is on. */
GdbStop alarm_run(Gdb *gdb, gint64 microseconds);

/* Sees to it that the alarm rings within `ticks`, unless the timer is absent or the kernel's. */
bool alarm_ensure(Alarm *alarm, guint32 ticks);
/* To ring this long after the counter was last read. */
void alarm_set(Alarm *alarm, guint32 ticks);

/* After a GDB_STOP_WATCHPOINT: the ticks since the one before, and the interrupted CPU. */
guint32 alarm_elapsed(Alarm *alarm);
bool alarm_read_cpu(const Alarm *alarm, GuestCpu *cpu);
/* Changes where that CPU goes on. */
void alarm_resume_at(const Alarm *alarm, guint32 eip);

#endif
