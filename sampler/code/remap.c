/* PCsamp_remap_begin and PCsamp_remap_end: counts and times remaps, by window and by task. */
#include "code/code_hooks.h"
#include "code/remap_rows.h"
#include "code/remap_windows.h"
#include "core.h"
#include "record/account.h"
#include "record/recorder.h"
#include "x86/x86.h"

enum {
    CALIBRATION_RUNS = 16
};

/* The TSC, or 0 without one, and what this CPU's ticks had taken of it. */
struct instant {
    unsigned long long cycles;
    pcsamp_word ticks, tick_cycles;
};

static struct pcsamp_remaps tallies[ROW_MAX];
static struct row_index tally_index;
static struct pcsamp_table *const table = &pcsamp_image.tables[TABLE_REMAPS];

static struct instant began[PCSAMP_CPU_MAX];
static int is_prepared;
static struct pcsamp_remaps *calibrating[PCSAMP_CPU_MAX];

static void add(pcsamp_cycles *sum, unsigned long long more)
{
    more += pcsamp_cycles_value(*sum);
    sum->low = (pcsamp_word)more;
    sum->high = (pcsamp_word)(more >> 32);
}

/* More CPUs than were configured only disturb the times. */
static unsigned this_cpu(void)
{
    return pcsamp_this_cpu() % PCSAMP_CPU_MAX;
}

static inline __attribute__((always_inline)) void note_time(struct instant *now, unsigned cpu)
{
    const volatile struct pcsamp_cpu_account *account = &pcsamp_image.logs[cpu].account;

    do {
        now->ticks = account->taken;
        now->tick_cycles = account->recording.low + account->sending.low;
        now->cycles = pcsamp_image.run.cycle_khz ? read_tsc() : 0;
    } while (now->ticks != account->taken);
}

/* Leaves out the ticks between the two. */
static inline __attribute__((always_inline)) unsigned long long
cycles_between(const struct instant *start, const struct instant *end)
{
    const unsigned long long cycles = end->cycles - start->cycles;

    if (start->ticks == end->ticks)
        return cycles;
    const pcsamp_word in_ticks =
        end->tick_cycles - start->tick_cycles + (end->ticks - start->ticks) * pcsamp_tick_cycles();
    /* A reset between the two sets the account back. */
    return cycles > in_ticks ? cycles - in_ticks : 0;
}

/* The last row is for all that find no room. */
static struct pcsamp_remaps *tally_for(pcsamp_word window, pcsamp_word size)
{
    static const struct row others;
    const struct row key = {0, window, size, pcsamp_this_task()};
    struct pcsamp_remaps *tally = pcsamp_row_for(table, &tally_index, &key, ROW_MAX - 1);

    if (!tally)
        tally = pcsamp_row_for(table, &tally_index, &others, ROW_MAX);
    pcsamp_remap_status.rows = table->row_count;
    return tally;
}

static void reset(void)
{
    pcsamp_rows_clear(table, &tally_index);
    pcsamp_remap_status.rows = pcsamp_remap_status.unnamed = 0;
}

static void lower_to(pcsamp_word *least, pcsamp_word cycles)
{
    if (cycles < *least)
        *least = cycles;
}

/* Times the real calls around nothing. The fastest run is the one that nothing disturbed. */
static void calibrate(void)
{
    const unsigned cpu = this_cpu();
    pcsamp_word empty = ~0U, calls = ~0U, reading = ~0U;
    struct pcsamp_remaps tally;

    calibrating[cpu] = &tally;
    for (int run = 0; run < CALIBRATION_RUNS; run++) {
        tally.cycles.low = tally.bookkeeping.low = 0;
        const pcsamp_word before = (pcsamp_word)read_tsc(), start = (pcsamp_word)read_tsc();
        PCsamp_remap_begin();
        PCsamp_remap_end(0, 0, 0);
        const pcsamp_word end = (pcsamp_word)read_tsc();
        lower_to(&calls, end - start - tally.bookkeeping.low);
        lower_to(&reading, start - before);
        lower_to(&empty, tally.cycles.low);
    }
    calibrating[cpu] = 0;
    pcsamp_remap_status.cycle_khz = pcsamp_image.run.cycle_khz;
    pcsamp_remap_status.empty_cycles = empty;
    pcsamp_remap_status.call_cycles = calls - reading;
}

__attribute__((noinline)) static void prepare(void)
{
    pcsamp_moving_begin();

    pcsamp_word eflags = pcsamp_lock();
    int is_first = !is_prepared;
    if (is_first) {
        pcsamp_table_open(TABLE_REMAP_STATUS, PCSAMP_PACKET_REMAP_STATUS, &pcsamp_remap_status,
                          sizeof pcsamp_remap_status, 1);
        pcsamp_table_open(TABLE_REMAPS, PCSAMP_PACKET_REMAPS, tallies, sizeof *tallies, 0);
        pcsamp_windows_open();
        pcsamp_moving.reset_remaps = reset;
        is_prepared = 1;
    }
    pcsamp_unlock(eflags);

    if (is_first && pcsamp_image.run.cycle_khz) {
        eflags = disable_interrupts();
        calibrate();
        write_eflags(eflags);
    }
}

__attribute__((noinline)) PCSAMP_CALL void PCsamp_remap_begin(void)
{
    if (!is_prepared)
        prepare();
    const unsigned cpu = this_cpu();

    pcsamp_remapping.on_cpu[cpu] = 1;
    note_time(&began[cpu], cpu);
}

__attribute__((noinline)) PCSAMP_CALL void PCsamp_remap_end(const void *window, unsigned size,
                                                            const void *source)
{
    const unsigned cpu = this_cpu();
    struct instant ended, done;

    /* A remap with no beginning counts, and takes no time. */
    if (!pcsamp_remapping.on_cpu[cpu])
        PCsamp_remap_begin();
    note_time(&ended, cpu);

    const pcsamp_word eflags = pcsamp_lock();
    struct pcsamp_remaps *tally = calibrating[cpu];

    if (size)
        pcsamp_windows_show((pcsamp_word)window, size, (pcsamp_word)source);
    pcsamp_remapping.on_cpu[cpu] = 0;
    if (!tally && pcsamp_status.running)
        tally = tally_for((pcsamp_word)window, size);
    if (tally) {
        add(&tally->count, 1);
        add(&tally->cycles, cycles_between(&began[cpu], &ended));
        note_time(&done, cpu);
        add(&tally->bookkeeping, cycles_between(&ended, &done));
    }
    pcsamp_unlock(eflags);
}
