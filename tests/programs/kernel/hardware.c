/* A higher-half kernel that treats the sampler's clock as its command line says. */
#include "base.h"

#define HEIGHT 0x80000000U

enum {
    VECTOR_TIMER = 0x20,
    PIT_COUNT = 0x40,
    PIT_CONTROL = 0x43,
    PIT_RATE_GENERATOR = 0x34,
    PIT_SQUARE_WAVE = 0x36,
    DEVICE_ENTRY = 0xfec00000 >> 22,
    EFLAGS_DIRECTION = 1 << 10,
    GAPS = 2000
};

extern unsigned directory[1024];
extern const volatile unsigned pcsamp_ring; /* its first word changes with every sample */

#define SPIN(turns) __asm__ volatile("movl %0, %%ecx; 1: loop 1b" : : "i"(turns) : "ecx", "memory")
#define DISTINCT    __attribute__((noinline))

static void configure(const PCsamp_config *config)
{
    show("configure", (unsigned)-PCsamp_configure(config));
}

static void profile(const PCsamp_config *config, void (*what)(void))
{
    configure(config);
    PCsamp_on();
    show("on", (unsigned)-PCsamp_error());
    what();
    PCsamp_off();
    PCsamp_dump();
}

static void work_a_while(void)
{
    work(30);
}

static const PCsamp_config with_pit, with_hpet = {.clock = PCSAMP_CLOCK_HPET_NMI};

/* ---- What the tick finds ---- */

static unsigned outputs, wrong_direction, wrong_segments;

static unsigned check_state(__attribute__((unused)) const char *text, unsigned length)
{
    unsigned short ds, es;

    __asm__ volatile("movw %%ds, %0; movw %%es, %1" : "=r"(ds), "=r"(es));
    outputs++;
    wrong_direction += (__builtin_ia32_readeflags_u32() & EFLAGS_DIRECTION) != 0;
    wrong_segments += ds != DATA_SELECTOR || es != DATA_SELECTOR;
    return length;
}

static void odd_registers(void)
{
    static const PCsamp_config config = {.stream = 1, .output = check_state};

    configure(&config);
    PCsamp_on();
    outputs = 0;
    __asm__ volatile("std; movl %0, %%ds; movl %0, %%es\n"
                     "movl $10000000, %%ecx; 1: loop 1b\n"
                     "cld; movl %1, %%ds; movl %1, %%es"
                     :
                     : "r"(0), "r"(DATA_SELECTOR)
                     : "ecx", "memory");
    show("outputs", outputs);
    show("wrong_direction", wrong_direction);
    show("wrong_segments", wrong_segments);
}

/* As on entry from a system call. The page lies a little above the stack. */
static void spin_with_users_ebp(void)
{
    __asm__ volatile("pushl %%ebp; movl %0, %%ebp; movl $2000000, %%ecx; 1: loop 1b; popl %%ebp"
                     :
                     : "i"(HEIGHT + 0x400000)
                     : "ecx", "memory");
}

static void smap(void)
{
    static const PCsamp_config config = {.depth = 8};
    const unsigned large_user_page = 0x87, large_pages_and_smap = 1 << 4 | 1 << 21;

    directory[(HEIGHT >> 22) + 1] = 0x400000 | large_user_page;
    __asm__ volatile("movl %0, %%cr4" : : "r"(large_pages_and_smap) : "memory");
    profile(&config, spin_with_users_ebp);
}

/* Shows how many gaps between samples fall in each quarter of the mean period, of 200 us. */
static void count_gaps(int clock)
{
    static const char *const names[] = {"q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "q8"};
    static unsigned counts[9];
    static PCsamp_config config = {.rate = 5000};
    unsigned then = 0;

    config.clock = clock;
    configure(&config);
    PCsamp_on();
    for (int gap = -1; gap < GAPS; gap++) {
        for (unsigned seen = pcsamp_ring; pcsamp_ring == seen;)
            SPIN(20);

        unsigned moment = (unsigned)now(), quarter = (moment - then) / 50000;
        counts[quarter < 8 ? quarter : 8] += gap >= 0;
        then = moment;
    }
    for (unsigned i = 0; i < 9; i++)
        show(names[i], counts[i]);
}

static void pit_gaps(void)
{
    count_gaps(PCSAMP_CLOCK_PIT);
}

static void nmi_gaps(void)
{
    count_gaps(PCSAMP_CLOCK_NMI);
}

/* ---- The kernel's own tick ---- */

static void set_timer(unsigned char mode, unsigned count)
{
    port_write(PIT_CONTROL, mode);
    port_write(PIT_COUNT, (unsigned char)count);
    port_write(PIT_COUNT, (unsigned char)(count >> 8));
}

/* Shows the mean length of a tick, in nanoseconds. */
static void time_ticks(const char *name, unsigned count)
{
    unsigned first = ticks + 2;

    while (ticks < first)
        SPIN(10);
    unsigned start = (unsigned)now();
    while (ticks < first + count)
        SPIN(10);
    show(name, ((unsigned)now() - start) / count);
}

static void share(unsigned char mode, unsigned count)
{
    start_tick(VECTOR_TIMER);
    set_timer(mode, count);
    PCsamp_on();
    time_ticks("during", 1193182 / count);
    PCsamp_off();
    time_ticks("after", 300000 / count);
}

static void share_1193(void)
{
    share(PIT_RATE_GENERATOR, 1193);
}

static void share_11932(void)
{
    share(PIT_SQUARE_WAVE, 11932);
}

static volatile unsigned long long *gate(unsigned vector)
{
    struct __attribute__((packed)) {
        unsigned short limit;
        unsigned long long *base;
    } table;

    __asm__ volatile("sidt %0" : "=m"(table));
    return table.base + vector;
}

static void install_handler_late(const PCsamp_config *config)
{
    unsigned long long own = *gate(VECTOR_TIMER);

    start_tick(VECTOR_TIMER);
    port_write(0x21, 0xff);
    configure(config);
    PCsamp_on();
    work(5);
    __asm__ volatile("cli");
    *gate(VECTOR_TIMER) = own;
    __asm__ volatile("sti");
    PCsamp_off();
    time_ticks("after", 5);
}

static void late_handler(void)
{
    install_handler_late(&with_pit);
}

static void late_handler_fixed(void)
{
    static const PCsamp_config config = {.fixed_period = 1};

    install_handler_late(&config);
}

/* ---- Clocks that cannot work ---- */

static void refused_configure(void)
{
    static const PCsamp_config taken = {.clock = PCSAMP_CLOCK_RTC, .rate = 1024};
    static const PCsamp_config too_fast = {.rate = 50000, .fixed_period = 1, .depth = 8};
    static const PCsamp_config elsewhere = {.rate = 20000, .vector_base = 0x50};

    configure(&taken);
    PCsamp_on();
    work(30);
    PCsamp_off();
    PCsamp_histogram();
    show("too_fast", (unsigned)-PCsamp_configure(&too_fast));
    show("elsewhere", (unsigned)-PCsamp_configure(&elsewhere));
    PCsamp_histogram();
}

static void dead_pit(void)
{
    unsigned start = (unsigned)now();

    PCsamp_on();
    show("on", (unsigned)-PCsamp_error());
    show("microseconds", ((unsigned)now() - start) / 1000);
}

/* As the BIOS leaves it, where IRQ0 is the double fault. */
static void pic_not_remapped(void)
{
    __asm__ volatile("cli");
    start_pic(8);
    profile(&with_pit, work_a_while);
}

static void wrong_rtc_vector(void)
{
    static const PCsamp_config config = {.clock = PCSAMP_CLOCK_RTC, .vector_base = 0x50};

    configure(&config);
}

static void cpus_in_bios(void)
{
    static const PCsamp_config config = {.cpus = 2};

    configure(&config);
    work(5);
}

/* As kernels do that synchronise their APICs, which wipes out the BIOS's last command. */
static void cpus_in_bios_after_init(void)
{
    const unsigned deassert_init_on_all = 0x88500;

    *(volatile unsigned *)0xfee00300 = deassert_init_on_all;
    cpus_in_bios();
}

/* ---- Clocks that are lost ---- */

static void unmap_devices(void)
{
    directory[DEVICE_ENTRY] = 0;
    __asm__ volatile("movl %%cr3, %%eax; movl %%eax, %%cr3" : : : "eax", "memory");
}

static void work_then_unmap(void)
{
    work(30);
    unmap_devices();
    work(30);
}

static void ignore(__attribute__((unused)) struct frame *frame)
{
}

static void work_then_take_gate(void)
{
    work(30);
    handlers[3] = ignore;
    *gate(2) = *gate(3);
    work(30);
}

static void hpet_unmapped(void)
{
    profile(&with_hpet, work_then_unmap);
}

static void hpet_unmapped_for_good(void)
{
    PCsamp_on();
    work_then_unmap();
}

static void gate_taken(void)
{
    profile(&with_hpet, work_then_take_gate);
}

static void gdt_changed(void)
{
    static const unsigned short nothing[3];

    PCsamp_on();
    work(100);
    __asm__ volatile("lgdt %0" : : "m"(nothing));
    work(30);
}

static void never_mapped(void)
{
    unmap_devices();
    PCsamp_on();
    work(30);
    PCsamp_off();
}

/* With slow instructions, many periods end before the comparator is written. */
static void fast_hpet(void)
{
    static const PCsamp_config config = {.clock = PCSAMP_CLOCK_HPET_NMI, .rate = 20000};

    configure(&config);
    PCsamp_on();
    work(4);
    PCsamp_off();
    PCsamp_dump();
}

/* ---- Interrupts off for 3/4 of the time, in stretches far shorter than a period ---- */

__attribute__((naked)) DISTINCT static void enable(void)
{
    __asm__ volatile("sti; ret");
}

DISTINCT static void open_work(void)
{
    SPIN(100);
}

DISTINCT static void by_sti(void)
{
    __asm__ volatile("cli; movl $300, %%ecx; 1: loop 1b; sti; nop; nop" : : : "ecx");
}

DISTINCT static void by_popf(void)
{
    __asm__ volatile("pushfl; cli; movl $300, %%ecx; 1: loop 1b; popfl; nop" : : : "ecx");
}

DISTINCT static void by_call(void)
{
    __asm__ volatile("cli; movl $300, %%ecx; 1: loop 1b; call %P0; nop" : : "i"(enable) : "ecx");
}

static void mask_in_turns(void)
{
    for (int i = 0; i < 160000; i++) { /* for 8600 samples */
        by_sti();
        open_work();
        by_popf();
        open_work();
        by_call();
        open_work();
    }
}

static void print_both(void (*what)(void))
{
    PCsamp_on();
    what();
    PCsamp_off();
    PCsamp_histogram();
    PCsamp_dump();
}

static void masked(void)
{
    print_both(mask_in_turns);
}

static void work_for_long(void)
{
    work(300);
}

static void unmasked(void)
{
    print_both(work_for_long);
}

static void slow_tick(__attribute__((unused)) struct frame *frame)
{
    SPIN(8000);
    port_write(0x20, 0x20);
}

/* For a third of each period. */
static void slow_handler(void)
{
    start_tick(VECTOR_TIMER);
    handlers[VECTOR_TIMER] = slow_tick;
    set_timer(PIT_RATE_GENERATOR, 239);
    print_both(work_for_long);
}

void kernel_main(void)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
#define CASE(name) {#name, name}
        CASE(odd_registers),
        CASE(smap),
        CASE(pit_gaps),
        CASE(nmi_gaps),
        CASE(share_1193),
        CASE(share_11932),
        CASE(late_handler),
        CASE(late_handler_fixed),
        CASE(refused_configure),
        CASE(dead_pit),
        CASE(pic_not_remapped),
        CASE(wrong_rtc_vector),
        CASE(cpus_in_bios),
        CASE(cpus_in_bios_after_init),
        CASE(hpet_unmapped),
        CASE(hpet_unmapped_for_good),
        CASE(gate_taken),
        CASE(gdt_changed),
        CASE(never_mapped),
        CASE(fast_hpet),
        CASE(masked),
        CASE(unmasked),
        CASE(slow_handler)};

    load_idt(256);
    start_pic(VECTOR_TIMER);
    __asm__ volatile("sti");
    for (unsigned i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (scenario_is(scenarios[i].name))
            scenarios[i].run();
}
