/* The core: a timer interrupt stores the interrupted PC in a ring, and the ring is printed.
 *
 * It asks this much of its platform: outpt, inpt, cli, get_eflags, set_eflags, locate_idt,
 * set_intr_gate and KERNEL_BASE_LA from cpu.h, and the two functions declared below.
 * Declarations come first in each block, because course makefiles may say -ansi. */
#define PCSAMP_CORE
#include "pcsampler.h"

#include "cpu.h"

int printf(const char *format, ...);
void qsort(void *base, __SIZE_TYPE__ count, __SIZE_TYPE__ size,
           int (*compare)(const void *, const void *));

#pragma weak pcsamp_record

/* What irq0.s leaves on the interrupted stack.
 *
 *     +32  | ESP, SS        |   only if the CPU came from outside ring 0
 *     +28  | EFLAGS         |   eflags     \
 *     +24  | padding |  CS  |   code, cs    > pushed by the CPU
 *     +20  | EIP            |   pc         /
 *     +16  | ES             |   regs[4]    \
 *     +12  | DS             |   regs[3]     |
 *     +8   | EAX            |   regs[2]     > pushed by irq0.s
 *     +4   | EDX            |   regs[1]     |
 *     +0   | ECX            |   regs[0]    /
 */
typedef struct StackLayout {
    unsigned regs[5];
    unsigned pc;
    unsigned short cs;
    unsigned short code;
    unsigned eflags;
} StackLayout;

#define ASSERT_OFFSET(field, offset)                                                               \
    __extension__ _Static_assert(__builtin_offsetof(StackLayout, field) == (offset), #field)
ASSERT_OFFSET(pc, 20);
ASSERT_OFFSET(cs, 24);
ASSERT_OFFSET(code, 26);
ASSERT_OFFSET(eflags, 28);

enum {
    DEFAULT_PERIOD = (PIT_HZ + PCSAMP_DEFAULT_RATE / 2) / PCSAMP_DEFAULT_RATE,
    CS_RING = 3,
    NEARLY_RUN_OUT =
        32, /* counts; a reading before a reload that is higher means we were held up */
    MOST_POLLS = 1 << 21
};

/* PCsamp_configure changes these. */
struct pcsamp_core pcsamp_core = {.vector_base = PCSAMP_DEFAULT_VECTOR_BASE,
                                  .period = DEFAULT_PERIOD,
                                  .shortest = DEFAULT_PERIOD - DEFAULT_PERIOD / 2,
                                  .spread = DEFAULT_PERIOD | 1,
                                  .rate = (PIT_HZ + DEFAULT_PERIOD / 2) / DEFAULT_PERIOD};
struct pcsamp_ring pcsamp_ring = {0}; /* not a common symbol, even with -fcommon */

/* ---- The tick ---- */

static __inline__ __attribute__((always_inline)) void ring_add(unsigned pc)
{
    pcsamp_ring.pcs[--pcsamp_ring.left] = pc;
    if (pcsamp_ring.left == 0) {
        pcsamp_ring.left = PCSAMP_RING_SIZE;
        pcsamp_ring.laps++;
    }
}

/* The interrupt may not be a sample at all, or sampler/ may want more of it than the PC. */
__attribute__((noinline)) static void sample_with_care(const StackLayout *frame, unsigned ebp)
{
    const unsigned *above = (const unsigned *)(frame + 1);
    PCsamp_registers registers;

    if (pcsamp_core.sample_due && !pcsamp_core.sample_due(frame->pc))
        return;
    if (!pcsamp_record) {
        pcsamp_ring_add(frame->pc);
        return;
    }
    registers.eip = frame->pc;
    registers.cs = frame->cs;
    registers.esp = frame->cs & CS_RING ? *above : (unsigned)(unsigned long)above;
    registers.ebp = ebp;
    pcsamp_record(&registers, frame->regs);
}

/* The frame comes by pointer: a struct passed by value is the compiler's to overwrite, and this
 * one holds the program's registers. Returns the handler that irq0.s must go on to, or null. */
__attribute__((regparm(2))) pcsamp_handler *pcsamp_tick(const StackLayout *frame, unsigned ebp);

__attribute__((regparm(2))) pcsamp_handler *pcsamp_tick(const StackLayout *frame, unsigned ebp)
{
    if (pcsamp_core.plain && !(frame->cs & CS_RING))
        ring_add(frame->pc);
    else
        sample_with_care(frame, ebp);
    return pcsamp_core.rearm();
}

__attribute__((noinline)) void pcsamp_ring_add(unsigned pc)
{
    ring_add(pc);
}

unsigned pcsamp_ring_taken(void)
{
    unsigned this_lap = pcsamp_ring.left ? PCSAMP_RING_SIZE - pcsamp_ring.left : 0;

    return pcsamp_ring.laps * PCSAMP_RING_SIZE + this_lap;
}

/* ---- Periods. Random ones cannot fall into step with the program's own rhythm ---- */

/* From `shortest` to `shortest + spread - 1`, by a linear congruential generator's high bits. */
unsigned pcsamp_next_period(void)
{
    __extension__ unsigned long long fraction;
    unsigned period;

    fraction = pcsamp_core.random = pcsamp_core.random * 1664525 + 1013904223;
    period = pcsamp_core.shortest + (unsigned)(fraction * pcsamp_core.spread >> 32);
    pcsamp_core.scheduled += period;
    return period;
}

/* Falls anywhere in a period, so that a short stretch between on and off has its fair chance. */
unsigned pcsamp_first_period(void)
{
    pcsamp_core.scheduled = (pcsamp_next_period() - 1) % pcsamp_core.period + 1;
    return pcsamp_core.scheduled;
}

/* ---- The vector ---- */

typedef struct {
    unsigned low, high; /* the handler's address is the low half of one, the high of the other */
} Gate;

enum {
    GATE_LEADS_TO_HANDLER = 0x8e00 /* present, and an interrupt or trap gate */
};

static Gate *taken_gate;
static Gate gate_as_found;

static pcsamp_handler *handler_of(const Gate *gate)
{
    if ((gate->high & GATE_LEADS_TO_HANDLER) != GATE_LEADS_TO_HANDLER)
        return 0;
    return (pcsamp_handler *)(unsigned long)((gate->high & 0xffff0000) | (gate->low & 0xffff));
}

int pcsamp_take_vector(unsigned vector)
{
    unsigned limit = 0;
    char *idt;

    locate_idt(&limit, &idt);
    if (limit + 1 < (vector + 1) * sizeof(Gate))
        return PCSAMP_ERROR_NO_IDT;
    taken_gate = (Gate *)((unsigned long)idt - KERNEL_BASE_LA) + vector;
    gate_as_found = *taken_gate;
    pcsamp_core.previous = handler_of(taken_gate);
    set_intr_gate((int)vector, pcsamp_irq0);
    return 0;
}

int pcsamp_return_vector(void)
{
    if (handler_of(taken_gate) != pcsamp_irq0) {
        pcsamp_core.clock_taken = 1;
        return 0;
    }
    *taken_gate = gate_as_found;
    return 1;
}

/* ---- The PIT, borrowed from the program ---- */

static struct {
    unsigned setting, reload, irq0_masked; /* as found */
    unsigned last_count;
    int until_sample, until_program; /* counts, while the program's own tick shares the timer */
    int sampled;
} pit = {.reload = PIT_LONGEST};

unsigned pcsamp_pit_status(void)
{
    outpt(PIT_CONTROL, PIT_LATCH_STATUS);
    return inpt(PIT_COUNT);
}

/* From 1 to PIT_LONGEST, which the chip calls 0. */
unsigned pcsamp_pit_count(void)
{
    unsigned low;

    outpt(PIT_CONTROL, PIT_LATCH_COUNT);
    low = inpt(PIT_COUNT);
    return (((low | (unsigned)inpt(PIT_COUNT) << 8) - 1) & 0xffff) + 1;
}

static __inline__ __attribute__((always_inline)) void load_count(unsigned count)
{
    outpt(PIT_COUNT, (unsigned char)count);
    outpt(PIT_COUNT, (unsigned char)(count >> 8));
}

void pcsamp_pit_load(unsigned count)
{
    load_count(count);
}

static int is_periodic(unsigned setting)
{
    return (setting & PIT_PERIODIC) == PIT_PERIODIC;
}

/* A square wave's count also reloads half way, as its output falls. */
static int is_half_way(void)
{
    return (pit.setting & PIT_SQUARE_WAVE) == PIT_SQUARE_WAVE &&
           !(pcsamp_pit_status() & PIT_OUTPUT_HIGH);
}

/* The reload value cannot be read, only watched for as the next period begins. */
static void learn_reload(void)
{
    unsigned count = pcsamp_pit_count(), step = 1, before, polls;

    for (polls = 0; polls < MOST_POLLS; polls++) {
        before = count;
        count = pcsamp_pit_count();
        if (count < before)
            step = before - count;
        else if (count > before && before <= NEARLY_RUN_OUT && !is_half_way())
            break;
    }
    /* A slow poll sees up to a step too little, which must not add up over many runs. */
    if (pit.reload - count >= step)
        pit.reload = count;
}

void pcsamp_pit_borrow(void)
{
    unsigned setting = pcsamp_pit_status() & PIT_SETTING;
    int as_we_left_it;

    pit.irq0_masked = inpt(PIC_MASK) & PIC_IRQ0_BIT;
    /* Watching takes up to 55 ms: too long for a loop that pauses and resumes. */
    as_we_left_it = pit.irq0_masked && setting == pit.setting && is_periodic(setting) &&
                    pit.reload - pcsamp_pit_count() < pit.reload / 2;
    pit.setting = setting;
    if (is_periodic(setting) && !as_we_left_it)
        learn_reload();
    if (pit.irq0_masked)
        pit.until_program = 0;
}

void pcsamp_pit_return(void)
{
    outpt(PIT_CONTROL, (unsigned char)pit.setting);
    if (is_periodic(pit.setting))
        pcsamp_pit_load(pit.reload);
}

/* ---- The PIT as the clock, on IRQ0 ---- */

static pcsamp_handler *rearm_fixed(void)
{
    outpt(PIC_COMMAND, PIC_END_OF_IRQ);
    return 0;
}

/* Each period starts as the tick ends, so the tick's own cost does not weigh on the profile. */
static pcsamp_handler *rearm_random(void)
{
    load_count(pcsamp_next_period());
    return rearm_fixed();
}

/* A one-shot counts on past zero, so it also tells how late its interrupt was served. */
static void count_down(void)
{
    unsigned count = pcsamp_pit_count();
    int elapsed = (int)((pit.last_count - count) & 0xffff);

    pit.last_count = count;
    pit.until_sample -= elapsed;
    pit.until_program -= elapsed;
}

static int shared_sample_due(unsigned pc)
{
    (void)pc;
    count_down();
    pit.sampled = pit.until_sample <= 0;
    return pit.sampled;
}

/* The timer is set for whichever comes first: our next sample, or the program's next tick. */
static pcsamp_handler *rearm_shared(void)
{
    pcsamp_handler *next = 0;
    int wait;

    count_down();
    if (pit.sampled)
        pit.until_sample = (int)pcsamp_next_period();
    if (pit.until_program <= 0) {
        /* Its ticks merge while interrupts are off, as they would without us. */
        pit.until_program = pit.until_program % (int)pit.reload + (int)pit.reload;
        next = pcsamp_core.previous;
    }
    wait = pit.until_sample < pit.until_program ? pit.until_sample : pit.until_program;
    wait = wait < 1 ? 1 : wait;
    pcsamp_pit_load((unsigned)wait);
    pit.last_count = (unsigned)wait + 1; /* loading takes a count */
    return next ? next : rearm_fixed();  /* the program's handler ends the interrupt itself */
}

static unsigned char our_setting(void)
{
    return pcsamp_core.rearm == rearm_fixed ? PIT_PERIODIC : PIT_ONE_SHOT;
}

/* Reprogramming the timer can raise its line, and the PIC remembers that. */
static void drop_pending_irq0(void)
{
    outpt(PIC_MASK, (unsigned char)~PIC_IRQ0_BIT);
    outpt(PIC_COMMAND, PIC_POLL);
    if (inpt(PIC_COMMAND) & PIC_POLL_FOUND)
        rearm_fixed();
}

int pcsamp_pit_start(void)
{
    unsigned char mask = inpt(PIC_MASK);
    int error = pcsamp_take_vector(pcsamp_core.vector_base), shared;

    if (error)
        return error;
    pcsamp_pit_borrow();
    shared = !pit.irq0_masked && pcsamp_core.previous;
    if (shared && !is_periodic(pit.setting)) {
        pcsamp_return_vector();
        return PCSAMP_ERROR_CLOCK_IN_USE;
    }
    pcsamp_core.sample_due = shared ? shared_sample_due : 0;
    pcsamp_core.rearm = shared                    ? rearm_shared
                        : pcsamp_core.spread == 1 ? rearm_fixed
                                                  : rearm_random;
    pit.last_count = pcsamp_first_period();
    pit.until_sample = (int)pit.last_count;
    outpt(PIT_CONTROL, our_setting());
    if (!shared)
        drop_pending_irq0();
    pcsamp_pit_load(pit.last_count);
    outpt(PIC_MASK, mask & (unsigned char)~PIC_IRQ0_BIT);
    return 0;
}

/* Whatever the program has set up for itself meanwhile is left alone. */
void pcsamp_pit_stop(void)
{
    unsigned char mask = inpt(PIC_MASK);
    int timer_is_ours = (pcsamp_pit_status() & PIT_SETTING) == our_setting();

    pcsamp_core.clock_taken |= !timer_is_ours || (mask & PIC_IRQ0_BIT);
    if (!pcsamp_return_vector())
        return;
    if (pcsamp_core.sample_due) {
        count_down();
        pit.until_program -= (int)pit.reload; /* its period starts afresh: owe it the part gone */
    }
    if (timer_is_ours)
        pcsamp_pit_return();
    drop_pending_irq0();
    outpt(PIC_MASK, mask | (unsigned char)pit.irq0_masked);
}

/* ---- On and off. sampler/ has its own of the three weak functions, for other clocks ---- */

__attribute__((weak)) void pcsamp_start(void)
{
    if (pcsamp_core.running)
        return;
    if (pcsamp_ring.left == 0)
        pcsamp_forget();
    pcsamp_core.error = pcsamp_pit_start();
    pcsamp_core.running = !pcsamp_core.error;
    pcsamp_core.plain = !pcsamp_core.sample_due;
}

__attribute__((weak)) void pcsamp_stop(void)
{
    if (pcsamp_core.running)
        pcsamp_pit_stop();
    pcsamp_core.running = 0;
}

__attribute__((weak)) void pcsamp_forget(void)
{
    pcsamp_ring.left = PCSAMP_RING_SIZE;
    pcsamp_ring.laps = 0;
    pcsamp_core.clock_taken = 0;
}

void pcsamp_uninterrupted(void (*work)(void))
{
    unsigned eflags = get_eflags();

    cli();
    work();
    set_eflags(eflags);
}

void pcsamp_while_paused(void (*work)(void))
{
    int was_running = pcsamp_core.running;

    pcsamp_uninterrupted(pcsamp_stop);
    work();
    if (was_running)
        pcsamp_uninterrupted(pcsamp_start);
}

void PCsamp_on(void)
{
    pcsamp_core.asked = PCSAMP_ASKED_ON;
    pcsamp_uninterrupted(pcsamp_start);
}

void PCsamp_off(void)
{
    pcsamp_core.asked = PCSAMP_ASKED_OFF;
    pcsamp_uninterrupted(pcsamp_stop);
}

void PCsamp_reset(void)
{
    pcsamp_while_paused(pcsamp_forget);
}

/* ---- The histogram ---- */

enum {
    BATCH_SIZE = 64
};

typedef struct {
    unsigned address, count;
} Bin;

static int compare_bins(const void *a, const void *b)
{
    unsigned left = ((const Bin *)a)->address, right = ((const Bin *)b)->address;

    return (left > right) - (left < right);
}

/* The ring must stay in time order and there is no room for a copy, so it is sorted in batches.
 * Prints the lowest addresses from `floor` on, as many as fit, and returns the last it covers. */
static unsigned print_batch(const unsigned *pcs, unsigned count, unsigned floor)
{
    Bin bins[BATCH_SIZE];
    unsigned ceiling = ~0U, used = 0, i;

    for (; count > 0; count--, pcs++) {
        if (*pcs < floor || *pcs > ceiling)
            continue;
        bins[used].address = *pcs;
        bins[used].count = 0;
        for (i = 0; bins[i].address != *pcs; i++)
            continue;
        bins[i].count++;
        if (i == used && ++used == BATCH_SIZE) {
            qsort(bins, used, sizeof *bins, compare_bins);
            used = BATCH_SIZE * 3 / 4;
            ceiling = bins[used].address - 1;
        }
    }
    qsort(bins, used, sizeof *bins, compare_bins);
    for (i = 0; i < used; i++)
        printf("0x%08x %u\n", bins[i].address, bins[i].count);
    return ceiling;
}

static void print_histogram(void)
{
    unsigned taken = pcsamp_ring_taken();
    unsigned kept = pcsamp_ring.laps ? PCSAMP_RING_SIZE : taken;
    unsigned floor = 0;

    printf("# pcsampler histogram\n# rate: %u Hz\n# taken: %u\n# kept: %u\n# overwritten: %u\n",
           pcsamp_core.rate, taken, kept, taken - kept);
    if (pcsamp_core.error)
        printf("# warning: PCsamp_on failed with error -%u\n", (unsigned)-pcsamp_core.error);
    if (pcsamp_core.clock_taken)
        printf("# warning: the program took the clock away\n");
    do
        floor = print_batch(pcsamp_ring.pcs + PCSAMP_RING_SIZE - kept, kept, floor) + 1;
    while (floor != 0);
    printf("# end\n");
}

void PCsamp_histogram(void)
{
    pcsamp_while_paused(print_histogram);
}
