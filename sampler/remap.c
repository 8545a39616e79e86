/* PCsamp_remap_begin and PCsamp_remap_end: counts and times remaps, by window and by task. */
#include "code_hooks.h"
#include "core.h"
#include "recorder.h"
#include "remap_rows.h"
#include "remap_windows.h"
#include "x86.h"

enum {
    CALIBRATION_RUNS = 16
};

/* On a clock that stands still during this CPU's ticks, and always without a TSC. */
struct instant {
    unsigned long long cycles; /* less those that the ticks have counted as their own */
    pcsamp_word ticks;
};

static struct pcsamp_remaps tallies[ROW_MAX];
static struct row_index tally_index;
static struct pcsamp_table *const table = &pcsamp_image.tables[TABLE_REMAPS];

static struct instant began[PCSAMP_CPU_MAX];
static int is_prepared;
static struct pcsamp_remaps *calibrating[PCSAMP_CPU_MAX];

static unsigned long long cycles_of(const volatile pcsamp_cycles *cycles)
{
    return (unsigned long long)cycles->high << 32 | cycles->low;
}

static void add(pcsamp_cycles *sum, unsigned long long more)
{
    more += cycles_of(sum);
    *sum = (pcsamp_cycles){(pcsamp_word)more, (pcsamp_word)(more >> 32)};
}

/* More CPUs than were configured only disturb the times. */
static unsigned this_cpu(void)
{
    return pcsamp_this_cpu() % PCSAMP_CPU_MAX;
}

static inline struct instant now(unsigned cpu)
{
    const volatile struct pcsamp_cpu_account *account = &pcsamp_image.logs[cpu].account;
    struct instant instant = {0, 0};

    if (!pcsamp_image.run.cycle_khz)
        return instant;
    do {
        instant.ticks = account->taken;
        instant.cycles = read_tsc() - cycles_of(&account->recording) - cycles_of(&account->sending);
    } while (instant.ticks != account->taken);
    return instant;
}

static inline unsigned long long cycles_between(struct instant start, struct instant end)
{
    start.cycles += (end.ticks - start.ticks) * pcsamp_image.run.tick_cycles;
    /* A reset between the two sets the account back. */
    return end.cycles > start.cycles && end.ticks >= start.ticks ? end.cycles - start.cycles : 0;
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
        const struct instant before = now(cpu), start = now(cpu);
        PCsamp_remap_begin();
        PCsamp_remap_end(0, 0, 0);
        lower_to(&calls, (pcsamp_word)cycles_between(start, now(cpu)) - tally.bookkeeping.low);
        lower_to(&reading, (pcsamp_word)cycles_between(before, start));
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

    if (is_first) {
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
    began[cpu] = now(cpu);
}

__attribute__((noinline)) PCSAMP_CALL void PCsamp_remap_end(const void *window, unsigned size,
                                                            const void *source)
{
    const unsigned cpu = this_cpu();

    /* A remap with no beginning counts, and takes no time. */
    if (!pcsamp_remapping.on_cpu[cpu])
        PCsamp_remap_begin();
    const struct instant ended = now(cpu);
    const pcsamp_word eflags = pcsamp_lock();
    struct pcsamp_remaps *tally = calibrating[cpu];

    if (size)
        pcsamp_windows_show((pcsamp_word)window, size, (pcsamp_word)source);
    pcsamp_remapping.on_cpu[cpu] = 0;
    if (!tally && pcsamp_core.running)
        tally = tally_for((pcsamp_word)window, size);
    if (tally) {
        add(&tally->count, 1);
        add(&tally->cycles, cycles_between(began[cpu], ended));
        add(&tally->bookkeeping, cycles_between(ended, now(cpu)));
    }
    pcsamp_unlock(eflags);
}
