/* A kernel with one CPU that uses the sampler in the way that its command line names. */
#include "base.h"

enum {
    VECTOR_INVALID_OPCODE = 6,
    VECTOR_TIMER = 0x20,
    PIC_COMMAND = 0x20,
    PIC_MASK = 0x21,
    PIC_END_OF_INTERRUPT = 0x20,
    STATUS_PANIC = 2
};

static char buffer[1 << 18];

static void profile(const PCsamp_config *config, unsigned rounds)
{
    show("configure", (unsigned)-PCsamp_configure(config));
    PCsamp_on();
    show("on", (unsigned)-PCsamp_error());
    work(rounds);
    PCsamp_off();
}

/* Shows the length of the kernel's tick, in microseconds. */
static void time_ticks(const char *name, unsigned count)
{
    unsigned first = ticks + 1;

    while (ticks < first)
        cool();
    unsigned start = (unsigned)now();
    while (ticks < first + count)
        cool();
    show(name, ((unsigned)now() - start) / count / 1000);
}

static void own_tick(void)
{
    start_tick(VECTOR_TIMER);
    time_ticks("before", 50);
    PCsamp_on();
    time_ticks("during", 100);
    PCsamp_off();
    time_ticks("after", 50);
    show("mask", port_read(PIC_MASK));
    PCsamp_dump();
}

static void other_vectors(void)
{
    static const PCsamp_config config = {.vector_base = 0x50};

    start_pic(0x50);
    start_tick(0x50);
    profile(&config, 500);
    show("ticks", ticks);
    PCsamp_dump();
}

static void sample_from_tick(struct frame *frame)
{
    PCsamp_registers registers = {frame->eip, frame->cs, (unsigned)(frame + 1), frame->ebp};

    PCsamp_sample(&registers);
    ticks++;
    port_write(PIC_COMMAND, PIC_END_OF_INTERRUPT);
}

static void own_handler(void)
{
    static const PCsamp_config config = {.clock = PCSAMP_CLOCK_EXTERNAL, .rate = 100, .depth = 8};

    start_tick(VECTOR_TIMER);
    handlers[VECTOR_TIMER] = sample_from_tick;
    profile(&config, 1000);
    show("ticks", ticks);
    PCsamp_dump();
}

static void own_handler_unconfigured(void)
{
    start_tick(VECTOR_TIMER);
    handlers[VECTOR_TIMER] = sample_from_tick;
    work(1000);
    PCsamp_dump();
}

static void with_stacks(void)
{
    static const PCsamp_config config = {
        .depth = 8, .buffer = buffer, .buffer_size = sizeof buffer};

    profile(&config, 500);
    PCsamp_dump();
}

static void panic(__attribute__((unused)) struct frame *frame)
{
    print("panic: "); /* the capture starts in the middle of a line */
    PCsamp_dump();
    stop(STATUS_PANIC);
}

static void crash(void)
{
    handlers[VECTOR_INVALID_OPCODE] = panic;
    PCsamp_on();
    work(500);
    __builtin_trap();
}

__attribute__((noinline)) static void deadlock(void)
{
    for (unsigned turns = 0;; turns++) {
        __asm__ volatile(".rept 200; nop; .endr");
        if (turns == 10000)
            print("stuck\n");
        if (turns == 11000)
            __asm__ volatile("cli; hlt");
    }
}

static void hang_flat(void)
{
    PCsamp_on();
    work(500);
    deadlock();
}

/* In a buffer so small that it wraps many times. */
static void hang_with_records(void)
{
    static const PCsamp_config config = {.depth = 8, .buffer = buffer, .buffer_size = 32768};

    PCsamp_configure(&config);
    PCsamp_on();
    PCsamp_task(7, "worker");
    work(500);
    PCsamp_mark("locking");
    deadlock();
}

/* Samples in the ring first, and then as records. */
static void hang_after_task(void)
{
    PCsamp_on();
    work(400);
    PCsamp_task(7, "worker");
    work(100);
    deadlock();
}

static void stream(void)
{
    static const PCsamp_config config = {.stream = 1};

    profile(&config, 1500);
    PCsamp_dump();
}

static void stream_for_ten_minutes(void)
{
    static const PCsamp_config config = {.stream = 1};

    profile(&config, 600000);
    PCsamp_dump();
}

/* Each of these is refused, and then the kernel must run on unharmed. */
static void refused(const PCsamp_config *config)
{
    show("configure", (unsigned)-PCsamp_configure(config));
    work(10);
}

static void without_idt(unsigned gates)
{
    static const PCsamp_config config;

    __asm__ volatile("cli");
    load_idt(gates);
    profile(&config, 10);
    PCsamp_dump();
}

static void no_idt(void)
{
    without_idt(0);
}

static void short_idt(void)
{
    without_idt(32);
}

static void small_buffer(void)
{
    static const PCsamp_config config = {.buffer = buffer, .buffer_size = 16};

    refused(&config);
}

static void absent_uart(void)
{
    static const PCsamp_config config = {.uart_port = 0x2e8};

    refused(&config);
}

static void absent_clock(void)
{
    static const PCsamp_config config = {.clock = PCSAMP_CLOCK_NMI};

    refused(&config);
}

static void wrong_vectors(void)
{
    static const PCsamp_config config = {.vector_base = 0x50};

    refused(&config);
}

static void slow_rate(void)
{
    static const PCsamp_config config = {.rate = 1};

    refused(&config);
}

static void cpus_on_pit(void)
{
    static const PCsamp_config config = {.cpus = 2, .clock = PCSAMP_CLOCK_PIT};

    refused(&config);
}

void kernel_main(void)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
#define SCENARIO(name) {#name, name}
        SCENARIO(own_tick),
        SCENARIO(other_vectors),
        SCENARIO(own_handler),
        SCENARIO(own_handler_unconfigured),
        SCENARIO(with_stacks),
        SCENARIO(crash),
        SCENARIO(hang_flat),
        SCENARIO(hang_with_records),
        SCENARIO(hang_after_task),
        SCENARIO(stream),
        SCENARIO(stream_for_ten_minutes),
        SCENARIO(no_idt),
        SCENARIO(short_idt),
        SCENARIO(small_buffer),
        SCENARIO(absent_uart),
        SCENARIO(absent_clock),
        SCENARIO(wrong_vectors),
        SCENARIO(slow_rate),
        SCENARIO(cpus_on_pit),
    };

    load_idt(256);
    start_pic(VECTOR_TIMER);
    __asm__ volatile("sti");
    for (unsigned i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (scenario_is(scenarios[i].name))
            scenarios[i].run();
}
