/* A PC-sampling profiler. The timer interrupts the program about 5500 times a second, and each
 * tick stores the interrupted PC in a ring. Where the PCs pile up is where the time goes.
 * It needs only pcsampler.h, irq0.s and cpu.h. The archive builds on what is not static. */
#if defined(__i386__) && (defined(__SSE__) || defined(__MMX__)) && !defined(__clang__)
#pragma GCC target("no-sse,no-mmx,fpmath=387") /* irq0.s does not save those registers */
#elif defined(__i386__) && (defined(__SSE__) || defined(__MMX__))
#error "compile the sampler with -mno-sse -mno-mmx: its interrupt does not save those registers"
#endif
#include "pcsampler.h"

#include "cpu.h"

int printf(const char *format, ...);
void qsort(void *base, __SIZE_TYPE__ count, __SIZE_TYPE__ size,
           int (*compare)(const void *, const void *));

__extension__ typedef unsigned long long uint64;
typedef void Handler(void);

#define REPLACEABLE __attribute__((weak)) /* by the archive, which can do more */

#define IRQ0_VECTOR 0x20
#define PIC_COMMAND 0x20 /* the interrupt controller's ports, and what is written to them */
#define PIC_MASK    0x21
#define IRQ0_BIT    0x01
#define POLL        0x0c
#define END_OF_IRQ0 0x60

#define TIMER_COUNT   0x40 /* the timer's. It counts down 1,193,182 times a second */
#define TIMER_CONTROL 0x43
#define LATCH_COUNT   0x00
#define LATCH_STATUS  0xe2
#define ONE_SHOT      0x30 /* a mode: interrupt at 0, and count on from 0xffff */
#define STATUS_MODE   0x3f
#define STATUS_FIRED  0x80
#define PROMPT        2 /* delays, in counts: up to 2.5 us, */
#define SHORT         8 /* and up to 7.5 */

/* What irq0.s leaves on the interrupted stack, from the lowest address up. */
typedef struct StackLayout {
    unsigned regs[5];        /* ECX, EDX, EAX, DS and ES, pushed by irq0.s */
    unsigned pc;             /* the rest is pushed by the CPU */
    unsigned short cs, code; /* code is padding: an IRQ has no error code */
    unsigned eflags;
} StackLayout;

struct pcsamp_status {
    int running, error;
    unsigned rate;
    const char *clock, *warning;
} pcsamp_status = {0, 0, 5499, "pit", 0};

/* ---- The ring keeps the latest samples. It has no initialiser, so it lies in .bss ---- */

#define RING_SIZE 10000
#define LATE      32 /* the sample fell due with interrupts off; its PC is where they came on */

struct pcsamp_ring {
    unsigned next, laps;
    unsigned pcs[RING_SIZE];
    unsigned char flags[RING_SIZE];
    unsigned ticks, late_ticks;
} pcsamp_ring __attribute__((nocommon));

static void ring_add(unsigned pc, unsigned char flags)
{
    pcsamp_ring.pcs[pcsamp_ring.next] = pc;
    pcsamp_ring.flags[pcsamp_ring.next] = flags;
    if (++pcsamp_ring.next == RING_SIZE) {
        pcsamp_ring.next = 0;
        pcsamp_ring.laps++;
    }
}

/* ---- The timer is set afresh for each sample ---- */

struct pcsamp_periods {
    unsigned shortest, spread, random, sum;
} pcsamp_periods = {109, 217, 0, 0};

/* From 109 to 325 counts. Random periods cannot fall into step with the program's own rhythm. */
__inline__ unsigned pcsamp_next_period(void)
{
    uint64 fraction = pcsamp_periods.random = pcsamp_periods.random * 1664525 + 1013904223;
    unsigned period = pcsamp_periods.shortest + (unsigned)(fraction * pcsamp_periods.spread >> 32);

    pcsamp_periods.sum += period;
    return period;
}

static void set_timer(unsigned counts)
{
    outpt(TIMER_COUNT, (unsigned char)counts);
    outpt(TIMER_COUNT, (unsigned char)(counts >> 8));
}

static unsigned char timer_status(void)
{
    outpt(TIMER_CONTROL, LATCH_STATUS);
    return inpt(TIMER_COUNT) & (STATUS_MODE | STATUS_FIRED);
}

static unsigned prompt_ticks[PROMPT + 1]; /* by their delay */

/* How many counts this tick has waited for interrupts to come on, or 0. Any tick takes a moment
 * to arrive, and an uneven one: the CPU first finishes what it is doing. So a short delay tells
 * nothing, unless the machine is so exact that its prompt ticks nearly all find the count at 0. */
__inline__ unsigned pcsamp_tick_delay(void)
{
    unsigned short delay; /* how far the count is below 0 */

    outpt(TIMER_CONTROL, LATCH_COUNT);
    delay = inpt(TIMER_COUNT);
    delay = (unsigned short)-(delay + 256 * inpt(TIMER_COUNT));
    pcsamp_ring.ticks++;
    if (delay <= PROMPT) {
        prompt_ticks[delay]++;
        return 0;
    }
    if (delay <= SHORT && prompt_ticks[0] / 4 <= prompt_ticks[1])
        return 0;
    if (timer_status() != (ONE_SHOT | STATUS_FIRED)) /* the program has set the timer */
        return 0;
    pcsamp_ring.late_ticks++;
    return delay;
}

/* ---- The tick ---- */

/* Stores a sample for each period that has gone by, so that time with interrupts off gets its
 * true weight, up to the 55 ms in which the count comes round. */
REPLACEABLE void pcsamp_catch_up(unsigned pc, unsigned delay)
{
    unsigned due;

    for (due = 0; due <= delay; due += pcsamp_next_period())
        ring_add(pc, LATE);
    set_timer(due - delay);
    if (delay > PCSAMP_LONG_DELAY)
        pcsamp_status.warning = PCSAMP_LAPS_WARNING;
}

static void irq0inthandc(StackLayout sm)
{
    unsigned delay = pcsamp_tick_delay();

    outpt(PIC_COMMAND, END_OF_IRQ0);
    if (delay == 0) {
        ring_add(sm.pc, 0);
        set_timer(pcsamp_next_period());
    } else {
        pcsamp_catch_up(sm.pc, delay);
    }
}

/* irq0.s calls this. A struct passed by value is the callee's to overwrite, so the handler gets a
 * copy, and not the registers that the stub will pop. The null says: no other handler follows. */
__attribute__((regparm(2))) Handler *pcsamp_tick(const StackLayout *frame);

__attribute__((regparm(2))) Handler *pcsamp_tick(const StackLayout *frame)
{
    irq0inthandc(*frame);
    return 0;
}

/* ---- On and off ---- */

extern Handler pcsamp_irq0;
static uint64 *gate, gate_as_found, our_gate;
static unsigned char mode_as_found;

REPLACEABLE int pcsamp_start_clock(__attribute__((unused)) unsigned eflags)
{
    unsigned char mask = inpt(PIC_MASK);
    unsigned limit;
    char *idt;

    if (!(mask & IRQ0_BIT)) {
        pcsamp_status.warning = "the program uses IRQ0; link libpcsampler-sapc.a to share it";
        return PCSAMP_ERROR_CLOCK_IN_USE;
    }
    locate_idt(&limit, &idt);
    gate = (uint64 *)(idt - KERNEL_BASE_LA) + IRQ0_VECTOR;
    gate_as_found = *gate;
    set_intr_gate(IRQ0_VECTOR, pcsamp_irq0);
    our_gate = *gate;

    mode_as_found = timer_status() & STATUS_MODE;
    outpt(TIMER_CONTROL, ONE_SHOT);
    outpt(PIC_MASK, (unsigned char)~IRQ0_BIT); /* polling takes a stale IRQ0 out of the PIC */
    outpt(PIC_COMMAND, POLL);
    inpt(PIC_COMMAND);
    outpt(PIC_COMMAND, END_OF_IRQ0);
    outpt(PIC_MASK, mask ^ IRQ0_BIT);
    set_timer(pcsamp_next_period() % pcsamp_periods.spread + 1); /* anywhere in a period */
    return 0;
}

/* False if the program has taken the vector meanwhile, and then it keeps it. */
REPLACEABLE int pcsamp_stop_clock(void)
{
    if (*gate != our_gate)
        return 0;
    if (timer_status() & STATUS_FIRED) /* a tick still waits */
        __asm__ volatile("int %0" : : "i"(IRQ0_VECTOR) : "memory");
    outpt(PIC_MASK, inpt(PIC_MASK) | IRQ0_BIT);
    *gate = gate_as_found;
    outpt(TIMER_CONTROL, mode_as_found);
    set_timer(0); /* for 65536, as the BIOS has it: the count that it had cannot be read */
    return 1;
}

static void set_running(int running)
{
    unsigned eflags = get_eflags();

    cli();
    if (running && !pcsamp_status.running)
        pcsamp_status.error = pcsamp_start_clock(eflags);
    else if (!running && pcsamp_status.running && !pcsamp_stop_clock())
        pcsamp_status.warning = "the program took the clock away";
    pcsamp_status.running = running && !pcsamp_status.error;
    set_eflags(eflags);
}

static void while_paused(void (*work)(void))
{
    int was_running = pcsamp_status.running;

    set_running(0);
    work();
    set_running(was_running);
}

static void forget(void)
{
    pcsamp_ring.next = pcsamp_ring.laps = pcsamp_ring.ticks = pcsamp_ring.late_ticks = 0;
    pcsamp_status.warning = 0;
}

/* ---- The histogram ---- */

const char pcsamp_title[] = "pcsampler histogram";
/* A copy, so that the ring stays in time order. */
unsigned pcsamp_sorted[RING_SIZE] __attribute__((nocommon));

static int compare_pcs(const void *a, const void *b)
{
    unsigned left = *(const unsigned *)a, right = *(const unsigned *)b;

    return (left > right) - (left < right);
}

/* Of the samples that have these flags. Sorting brings equal PCs together, in runs. */
static void print_counts(const char *format, unsigned kept, unsigned flags)
{
    unsigned *pcs = pcsamp_sorted, count = 0, i, run;

    for (i = 0; i < kept; i++)
        if ((pcsamp_ring.flags[i] & flags) == flags)
            pcs[count++] = pcsamp_ring.pcs[i];
    qsort(pcs, count, sizeof *pcs, compare_pcs);
    for (i = 0; i < count; i += run) {
        for (run = 1; i + run < count && pcs[i + run] == pcs[i]; run++)
            continue;
        printf(format, pcs[i], run);
    }
}

static void print_histogram(void)
{
    unsigned taken = pcsamp_ring.laps * RING_SIZE + pcsamp_ring.next;
    unsigned kept = pcsamp_ring.laps ? RING_SIZE : taken;

    printf("# %s\n# rate: %u Hz\n", pcsamp_title, pcsamp_status.rate);
    printf("# taken: %u\n# kept: %u\n# overwritten: %u\n", taken, kept, taken - kept);
    if (pcsamp_status.error)
        printf("# warning: PCsamp_on failed with error -%u\n", (unsigned)-pcsamp_status.error);
    if (pcsamp_status.warning)
        printf("# warning: %s\n", pcsamp_status.warning);
    print_counts("# late at 0x%08x: %u\n", kept, LATE);
    print_counts("0x%08x %u\n", kept, 0);
    printf("# clock: %s\n", pcsamp_status.clock);
    printf("# late: %u of %u\n", pcsamp_ring.late_ticks, pcsamp_ring.ticks);
    /* These move when the program's code grows or shrinks, which tells pcsamp of a rebuild. */
    printf("# build: pcsamp_tick=0x%08x pcsamp_title=0x%08x\n# end\n",
           (unsigned)(unsigned long)pcsamp_tick, (unsigned)(unsigned long)pcsamp_title);
}

/* ---- The program's calls. If it makes the archive's too, the hook hands these over ---- */

REPLACEABLE const struct pcsamp_calls *pcsamp_hook = 0;

void PCsamp_on(void)
{
    pcsamp_hook ? pcsamp_hook->on() : set_running(1);
}

void PCsamp_off(void)
{
    pcsamp_hook ? pcsamp_hook->off() : set_running(0);
}

void PCsamp_reset(void)
{
    pcsamp_hook ? pcsamp_hook->reset() : while_paused(forget);
}

void PCsamp_histogram(void)
{
    pcsamp_hook ? pcsamp_hook->while_paused(print_histogram) : while_paused(print_histogram);
}
