#include "record/stub_sampler.h"

#include <gelf.h>
#include <signal.h>

#include "capture/writer.h"
#include "program/disassemble.h"
#include "program/identity.h"
#include "record/alarm.h"
#include "record/backtrace.h"
#include "support/messages.h"

enum {
    CLOCK_GDB_STUB = 8, /* its place in PCSAMP_CLOCK_NAMES */
    DEFAULT_RATE = 1000,
    HIGHEST_RATE = 100000,
    CONNECT_RETRY_MICROSECONDS = 5000,
    BOOT_POLL_MICROSECONDS = 2000,
    ALARM_PATIENCE_MICROSECONDS = 100000, /* then see whether the kernel has taken the HPET */
    TICKS_A_MICROSECOND = ALARM_TICKS_A_SECOND / G_USEC_PER_SEC,
    SIGNATURE_BYTES = 16,
    BIOS_START = 0xc0000,
    BIOS_END = 0x100000
};

struct StubSampler {
    char *socket_path;
    StubSettings settings;
    Program *program;
    CaptureWriter *writer;
    GThread *thread;
    gint qemu_has_ended; /* atomic */

    Gdb *gdb;
    Backtracer *tracer;
    GRand *random;
    GHashTable *tasks; /* CR3 to label number */
    struct pcsamp_run run;
    guint32 taken[PCSAMP_CPU_MAX];
    guint64 ticks; /* with sampling on */
    StubPlace last_seen;
};

/* Each address space is shown as a task: that is all that can be seen of tasks from outside. */
static guint32 task_of(StubSampler *sampler, const GuestCpu *cpu)
{
    guint32 label =
        GPOINTER_TO_UINT(g_hash_table_lookup(sampler->tasks, GUINT_TO_POINTER(cpu->cr3)));

    if (label || !guest_is_paging(cpu))
        return label;
    label = g_hash_table_size(sampler->tasks) + 1;
    if (label > PCSAMP_LABEL_MAX)
        return PCSAMP_LABEL_OVERFLOW;

    g_autofree char *name = g_strdup_printf("cr3-%08x", cpu->cr3);
    capture_write_label(sampler->writer, label, cpu->cr3, name);
    g_hash_table_insert(sampler->tasks, GUINT_TO_POINTER(cpu->cr3), GUINT_TO_POINTER(label));
    return label;
}

static guint32 pc_of(const GuestCpu *cpu)
{
    return cpu->registers[REGISTER_EIP] + (guest_is_8086(cpu) ? cpu->cs * 16 : 0);
}

static void write_sample(StubSampler *sampler, guint number, const GuestCpu *cpu)
{
    CaptureSample sample = {.cpu = number, .index = sampler->taken[number]++, .pc = pc_of(cpu)};

    sample.fields[PCSAMP_FIELD_FLAGS] = guest_is_in_user_mode(cpu) ? PCSAMP_SAMPLE_USER : 0;
    sample.fields[PCSAMP_FIELD_TASK] = task_of(sampler, cpu);
    if (sampler->settings.depth && !guest_is_8086(cpu))
        backtrace_cpu(sampler->tracer, cpu, sampler->settings.depth, &sample);
    capture_write_sample(sampler->writer, &sample);
}

/* A CPU that the kernel has not started waits in the BIOS, and is left out. */
static void sample_all_cpus(StubSampler *sampler, const GuestCpu *first)
{
    GuestCpu cpu;

    write_sample(sampler, 0, first);
    for (guint number = 1; number < sampler->run.cpus; number++)
        if (guest_read_cpu(sampler->gdb, number, &cpu) &&
            (guest_is_paging(&cpu) || pc_of(&cpu) < BIOS_START || pc_of(&cpu) >= BIOS_END))
            write_sample(sampler, number, &cpu);
}

static guint32 draw_period(const StubSampler *sampler)
{
    return (guint32)(g_rand_double_range(sampler->random, 0.5, 1.5) * ALARM_TICKS_A_SECOND /
                     sampler->run.rate_asked);
}

static bool was_halted(const StubSampler *sampler, const GuestCpu *cpu)
{
    guint32 pc = cpu->registers[REGISTER_EIP];
    const Section *section = program_section_at(sampler->program, pc - 1);
    const Symbol *symbol = section ? section_symbol_at(section, pc - 1) : NULL;
    guint32 size = symbol ? pc - symbol->address : 0;
    const guint8 *code = symbol ? section_bytes(section, symbol->address, size) : NULL;

    return code && !guest_is_in_user_mode(cpu) && !guest_is_8086(cpu) && ends_with_halt(code, size);
}

/* A halted machine's time follows the host's, so on a busy host it sleeps through several rings. */
static void sample_at_ring(StubSampler *sampler, Alarm *alarm, const GuestCpu *cpu)
{
    bool halted = was_halted(sampler, cpu);
    guint32 elapsed = alarm_elapsed(alarm);
    gint64 until_next =
        halted && sampler->run.cpus == 1 ? MIN((gint64)alarm->ticks - elapsed, 0) : 0;

    sampler->last_seen = (StubPlace){cpu->registers[REGISTER_EIP], halted};
    sampler->ticks += elapsed;
    do {
        sample_all_cpus(sampler, cpu);
        until_next += draw_period(sampler);
    } while (until_next <= TICKS_A_MICROSECOND);
    alarm_set(alarm, (guint32)until_next);

    /* Any interrupt ends a hlt. Only a kernel that has turned them off counts on none coming. */
    if (halted && !guest_takes_interrupts(cpu))
        alarm_resume_at(alarm, cpu->registers[REGISTER_EIP] - 1);
}

/* These two run the machine up to its next sample, and return how it stopped. */
static GdbStop sample_by_alarm(StubSampler *sampler, Alarm *alarm)
{
    GdbStop stop = alarm_run(sampler->gdb, ALARM_PATIENCE_MICROSECONDS);
    GuestCpu cpu;

    if (stop == GDB_STOP_WATCHPOINT && alarm_read_cpu(alarm, &cpu))
        sample_at_ring(sampler, alarm, &cpu);
    return stop;
}

static GdbStop sample_by_host_clock(StubSampler *sampler)
{
    gint64 start = g_get_monotonic_time();
    GdbStop stop = gdb_run(sampler->gdb, draw_period(sampler) / TICKS_A_MICROSECOND);
    guint64 microseconds = (guint64)(g_get_monotonic_time() - start);
    GuestCpu cpu;

    if (stop == GDB_STOP_INTERRUPT && guest_read_cpu(sampler->gdb, 0, &cpu)) {
        sampler->run.flags |= PCSAMP_RUN_WALL_CLOCK;
        sampler->ticks += microseconds * TICKS_A_MICROSECOND;
        sample_all_cpus(sampler, &cpu);
    }
    return stop;
}

static void sample_to_the_end(StubSampler *sampler, bool alarm_is_safe)
{
    Alarm alarm = {.gdb = sampler->gdb};
    guint32 period = ALARM_TICKS_A_SECOND / sampler->run.rate_asked;
    bool uses_alarm = true;

    for (GdbStop stop = GDB_STOP_INTERRUPT; stop != GDB_STOP_FINAL;) {
        if (stop != GDB_STOP_WATCHPOINT &&
            uses_alarm != (alarm_is_safe && alarm_ensure(&alarm, period))) {
            uses_alarm = !uses_alarm;
            alarm_watch(sampler->gdb, uses_alarm);
        }
        stop = uses_alarm ? sample_by_alarm(sampler, &alarm) : sample_by_host_clock(sampler);
    }
}

/* Where the boot loader jumps to. Paging is off by then, so a higher-half entry is translated. */
static guint32 entry_of(const Program *program)
{
    GElf_Ehdr header;

    if (!program->elf || !gelf_getehdr(program->elf, &header))
        return 0;

    guint32 entry = (guint32)header.e_entry;
    const Section *section = program_section_at(program, entry);
    return section ? entry - section->address + section->load_address : entry;
}

/* For a kernel that is entered elsewhere than its file says. A boot loader may run at the kernel's
 * addresses first, so the bytes must be the kernel's too. */
static bool is_in_kernel(const StubSampler *sampler)
{
    GuestCpu cpu;
    guint8 running[SIGNATURE_BYTES];

    if (!guest_read_cpu(sampler->gdb, 0, &cpu))
        return false;

    const Section *section = program_section_at(sampler->program, pc_of(&cpu));
    const guint8 *code = section ? section_bytes(section, pc_of(&cpu), sizeof running) : NULL;
    return guest_is_paging(&cpu) ||
           (code && gdb_read(sampler->gdb, pc_of(&cpu), running, sizeof running) &&
            memcmp(running, code, sizeof running) == 0);
}

/* The firmware and the boot loader are not sampled. Returns whether the alarm is safe to use. */
static bool run_to_kernel(const StubSampler *sampler)
{
    guint32 entry = entry_of(sampler->program);
    bool met_watchpoint = false;
    GdbStop stop;

    alarm_watch(sampler->gdb, true);
    gdb_ask(sampler->gdb, "Z1,%x,1", entry);
    do {
        stop = alarm_run(sampler->gdb, BOOT_POLL_MICROSECONDS);
        met_watchpoint |= stop == GDB_STOP_WATCHPOINT;
    } while (stop == GDB_STOP_WATCHPOINT || (stop == GDB_STOP_INTERRUPT && !is_in_kernel(sampler)));
    gdb_ask(sampler->gdb, "z1,%x,1", entry);
    return met_watchpoint;
}

static gpointer sample_machine(gpointer data)
{
    StubSampler *sampler = data;

    while (!(sampler->gdb = gdb_connect(sampler->socket_path, NULL))) {
        if (g_atomic_int_get(&sampler->qemu_has_ended))
            return NULL;
        g_usleep(CONNECT_RETRY_MICROSECONDS);
    }
    sampler->run.cpus = guest_count_cpus(sampler->gdb);
    sampler->tracer = backtracer_new(sampler->gdb, sampler->program);
    guest_use_physical_addresses(sampler->gdb, true);
    sample_to_the_end(sampler, run_to_kernel(sampler));
    backtracer_free(sampler->tracer);
    gdb_close(sampler->gdb);
    return NULL;
}

/* Signals are for the main thread, and a new thread inherits its mask. */
static GThread *start_thread(StubSampler *sampler)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    GThread *thread = g_thread_new("stub sampler", sample_machine, sampler);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}

StubSampler *stub_sampler_start(const char *socket_path, const StubSettings *settings,
                                FILE *capture)
{
    g_autoptr(GError) error = NULL;
    Program *program = program_open(settings->program, &error);
    guint32 rate = settings->rate ? settings->rate : DEFAULT_RATE;

    if (!program)
        fail("%s", error->message);
    if (rate > HIGHEST_RATE)
        fail("the gdb stub cannot sample at %u Hz; ask for %d or less", rate, HIGHEST_RATE);

    StubSampler *sampler = g_new(StubSampler, 1);
    *sampler = (StubSampler){
        .socket_path = g_canonicalize_filename(socket_path, NULL),
        .settings = *settings,
        .program = program,
        .writer = capture_writer_new(capture, settings->seed),
        .random = g_rand_new_with_seed(settings->seed),
        .tasks = g_hash_table_new(NULL, NULL),
        .last_seen.eip = -1,
        .run = {.clock = CLOCK_GDB_STUB,
                .flags = PCSAMP_RUN_STREAMED | (settings->wall_clock ? PCSAMP_RUN_WALL_CLOCK : 0),
                .rate_asked = rate,
                .millihertz = rate * 1000,
                .seed = settings->seed,
                .depth = settings->depth,
                .cpus = 1}};

    struct pcsamp_build build = program_describe_build(program);
    capture_write_words(sampler->writer, PCSAMP_PACKET_RUN, &sampler->run, sizeof sampler->run);
    capture_write_words(sampler->writer, PCSAMP_PACKET_BUILD, &build, sizeof build);
    sampler->thread = start_thread(sampler);
    return sampler;
}

StubPlace stub_sampler_finish(StubSampler *sampler)
{
    g_atomic_int_set(&sampler->qemu_has_ended, true);
    g_thread_join(sampler->thread);

    for (guint32 cpu = 0; cpu < sampler->run.cpus; cpu++) {
        struct pcsamp_cpu_account account = {.cpu = cpu, .taken = sampler->taken[cpu]};
        capture_write_words(sampler->writer, PCSAMP_PACKET_CPU, &account, sizeof account);
    }
    if (sampler->ticks)
        sampler->run.millihertz =
            (guint32)(1000.0 * ALARM_TICKS_A_SECOND * sampler->taken[0] / (double)sampler->ticks);
    capture_write_words(sampler->writer, PCSAMP_PACKET_RUN, &sampler->run, sizeof sampler->run);
    capture_write_end(sampler->writer);
    capture_writer_close(sampler->writer);

    StubPlace last_seen = sampler->last_seen;
    g_hash_table_unref(sampler->tasks);
    g_rand_free(sampler->random);
    program_free(sampler->program);
    g_free(sampler->socket_path);
    g_free(sampler);
    return last_seen;
}
