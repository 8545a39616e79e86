/* QEMU refuses a plugin with a symbol that it cannot resolve, so all that some versions lack is
 * weak. The versions of the interface: 1 up to QEMU 8.2, 2 in 9.0, 3 in 9.1, 4 in 9.2 and 10.0, 5
 * in 10.1 and 10.2, 6 in 11.0, and 7 in 11.1. */
#include "plugin/qemu.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "format/plugin.h"

enum {
    FIRST_WITH_SCOREBOARDS = 2,
    FIRST_TO_COPY_INSTRUCTIONS = 3,
    FIRST_TO_CONFUSE_CPUS = 4,
    FIRST_WITHOUT_IDS = 7, /* in the arguments of callbacks */
    LATEST_VERSION = 7,
    INLINE_ADD = 0,
    INTERRUPT_DELIVERED = 1, /* a kind of discontinuity */
    READS_REGISTERS = 1,
    CACHE_LINE = 64
};

typedef struct {
    struct qemu_plugin_scoreboard *board;
    size_t offset;
} ScoreboardEntry;

/* Version 6 adds to it. */
typedef struct {
    struct qemu_plugin_register *handle;
    const char *name, *feature;
} RegisterDescriptor;

typedef void (*AnyCallback)(void);
void qemu_plugin_register_vcpu_init_cb(uint64_t id, AnyCallback callback, void *data);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, AnyCallback callback, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, AnyCallback callback, void *data);
struct qemu_plugin_hwaddr *qemu_plugin_get_hwaddr(uint32_t access, uint64_t address);
bool qemu_plugin_hwaddr_is_io(const struct qemu_plugin_hwaddr *place);
uint64_t qemu_plugin_hwaddr_phys_addr(const struct qemu_plugin_hwaddr *place);
/* Before version 3 it takes only the instruction, and returns its bytes. */
const void *qemu_plugin_insn_data(const QemuInstruction *instruction, void *bytes, size_t size);

WEAK void qemu_plugin_register_vcpu_insn_exec_inline(QemuInstruction *instruction, int operation,
                                                     void *counter, uint64_t amount);
WEAK void qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(QemuInstruction *instruction,
                                                              int operation, ScoreboardEntry entry,
                                                              uint64_t amount);
WEAK struct qemu_plugin_scoreboard *qemu_plugin_scoreboard_new(size_t element_size);
WEAK void *qemu_plugin_scoreboard_find(struct qemu_plugin_scoreboard *board, unsigned cpu);
WEAK GArray *qemu_plugin_get_registers(void);
WEAK int qemu_plugin_read_register(struct qemu_plugin_register *handle, GByteArray *bytes);
WEAK bool qemu_plugin_read_memory_vaddr(uint64_t address, GByteArray *bytes, size_t size);
WEAK int qemu_plugin_read_memory_hwaddr(uint64_t address, GByteArray *bytes, size_t size);
WEAK void qemu_plugin_register_vcpu_discon_cb(uint64_t id, int kinds, AnyCallback callback,
                                              void *data);

/* No part of the interface, but a QEMU that was built with modules exports them. */
WEAK int64_t qemu_clock_get_ns(int clock);
WEAK extern int use_icount;
WEAK int64_t icount_to_ns(int64_t instructions);
WEAK extern __thread struct CPUState *current_cpu __attribute__((tls_model("initial-exec")));
WEAK struct CPUState *qemu_get_cpu(int index);
WEAK void async_run_on_cpu(struct CPUState *cpu, void (*work)(struct CPUState *, AnyCallback),
                           AnyCallback data);
WEAK void icount_update(struct CPUState *cpu);
WEAK int qemu_shutdown_requested_get(void);
WEAK void cpu_stop_current(void);
WEAK void cpu_exit(struct CPUState *cpu);
WEAK void rcu_add_force_rcu_notifier(QemuNotifier *notifier);
WEAK void rcu_remove_force_rcu_notifier(QemuNotifier *notifier);
WEAK int cpu_memory_rw_debug(struct CPUState *cpu, uint64_t address, void *bytes, size_t size,
                             bool is_write);
WEAK void cpu_physical_memory_rw(uint64_t address, void *bytes, uint64_t size, bool is_write);
WEAK int x86_cpu_gdb_read_register(struct CPUState *cpu, GByteArray *bytes, int number);

/* Each with its number in gdb's description of i386 and of x86-64. */
static const struct {
    const char *names[2];
    int numbers[2];
} registers[REGISTER_COUNT] = {
    [REGISTER_SP] = {{"esp", "rsp"}, {4, 7}},           [REGISTER_IP] = {{"eip", "rip"}, {8, 16}},
    [REGISTER_FLAGS] = {{"eflags", "eflags"}, {9, 17}}, [REGISTER_CS] = {{"cs", "cs"}, {10, 18}},
    [REGISTER_CR0] = {{"cr0", "cr0"}, {19, 27}},        [REGISTER_CR3] = {{"cr3", "cr3"}, {21, 29}},
    [REGISTER_CR4] = {{"cr4", "cr4"}, {22, 30}},        [REGISTER_SS] = {{"ss", "ss"}, {11, 19}},
    [REGISTER_EFER] = {{"efer", "efer"}, {24, 32}},     [REGISTER_AX] = {{"eax", "rax"}, {0, 0}},
    [REGISTER_BX] = {{"ebx", "rbx"}, {3, 1}},           [REGISTER_DI] = {{"edi", "rdi"}, {7, 5}},
    [REGISTER_SI] = {{"esi", "rsi"}, {6, 4}},           [REGISTER_CR2] = {{"cr2", "cr2"}, {20, 28}},
    [REGISTER_DX] = {{"edx", "rdx"}, {2, 3}},
};

EXPORTED int qemu_plugin_version = 1;
uint64_t *qemu_counters[PCSAMP_CPU_MAX];
bool qemu_cpus_take_turns;

static int version;
static QemuEvents events;
static bool is_x86_64, is_parallel;
static struct qemu_plugin_scoreboard *scoreboard;
static struct {
    _Alignas(CACHE_LINE) uint64_t counter;
    bool has_started;
    const struct CPUState *state;
} cpus[PCSAMP_CPU_MAX];
static struct qemu_plugin_register *handles[REGISTER_COUNT];

/* QEMU reads the version after it has loaded the file. No symbol tells 11.1 from 11.0. */
__attribute__((constructor)) static void choose_version(void)
{
    if (g_getenv(PCSAMP_LATEST_INTERFACE))
        qemu_plugin_version = LATEST_VERSION;
    else if (qemu_plugin_scoreboard_new)
        qemu_plugin_version = FIRST_WITH_SCOREBOARDS;
}

static void find_register_handles(void)
{
    g_autoptr(GArray) descriptors = qemu_plugin_get_registers();
    size_t size = g_array_get_element_size(descriptors);

    for (guint i = 0; i < descriptors->len; i++) {
        const RegisterDescriptor *descriptor = (const void *)(descriptors->data + i * size);

        for (int which = 0; which < REGISTER_COUNT; which++)
            if (g_str_equal(descriptor->name, registers[which].names[is_x86_64]))
                handles[which] = descriptor->handle;
    }
}

static bool has_gdb_registers(void)
{
    return x86_cpu_gdb_read_register != NULL;
}

static void note_cpus_take_turns(void)
{
    qemu_cpus_take_turns = has_gdb_registers();
    if (!qemu_cpus_take_turns && version >= FIRST_TO_CONFUSE_CPUS) {
        fputs("pcsamp: a QEMU built without modules does not tell apart CPUs that take turns; "
              "leave out -icount and thread=single, or record with one CPU\n",
              stderr);
        _exit(EXIT_FAILURE);
    }
}

static void start_cpu(unsigned cpu)
{
    static __thread unsigned started_on_this_thread;

    cpus[cpu].has_started = true;
    if (!scoreboard)
        return;
    if (has_gdb_registers())
        cpus[cpu].state = current_cpu;
    if (++started_on_this_thread > 1)
        note_cpus_take_turns();
    /* A scoreboard moves when it grows. */
    for (unsigned i = 0; i < PCSAMP_CPU_MAX; i++)
        if (cpus[i].has_started)
            qemu_counters[i] = qemu_plugin_scoreboard_find(scoreboard, i);
    find_register_handles();
}

static void start_cpu_with_id(uint64_t id G_GNUC_UNUSED, unsigned cpu)
{
    start_cpu(cpu);
}

static void translate_with_id(uint64_t id G_GNUC_UNUSED, QemuBlock *block)
{
    events.translate(block);
}

static void tell_of_trap_with_id(uint64_t id G_GNUC_UNUSED, unsigned cpu)
{
    events.trap(cpu);
}

static void register_events(uint64_t id)
{
    bool has_ids = version < FIRST_WITHOUT_IDS;

    qemu_plugin_register_vcpu_init_cb(
        id, has_ids ? (AnyCallback)start_cpu_with_id : (AnyCallback)start_cpu, NULL);
    qemu_plugin_register_vcpu_tb_trans_cb(
        id, has_ids ? (AnyCallback)translate_with_id : (AnyCallback)events.translate, NULL);
    qemu_plugin_register_atexit_cb(id, events.finish, NULL);
    if (events.trap && qemu_tells_of_traps())
        qemu_plugin_register_vcpu_discon_cb(
            id, INTERRUPT_DELIVERED,
            has_ids ? (AnyCallback)tell_of_trap_with_id : (AnyCallback)events.trap, NULL);
}

bool qemu_is_known(const QemuInfo *info)
{
    return info->is_system && info->version <= LATEST_VERSION;
}

void qemu_open(uint64_t id, const QemuInfo *info, QemuEvents wanted)
{
    events = wanted;
    version = info->version;
    is_x86_64 = g_str_equal(info->target_name, "x86_64");
    is_parallel = info->most_cpus > 1;
    if (version >= FIRST_WITH_SCOREBOARDS)
        scoreboard = qemu_plugin_scoreboard_new(CACHE_LINE);
    for (unsigned cpu = 0; cpu < PCSAMP_CPU_MAX; cpu++)
        qemu_counters[cpu] = &cpus[cpu].counter;
    register_events(id);
}

void qemu_copy_instruction(const QemuInstruction *instruction, uint8_t *bytes, size_t size)
{
    const void *result = qemu_plugin_insn_data(instruction, bytes, size);

    if (version < FIRST_TO_COPY_INSTRUCTIONS)
        memcpy(bytes, result, size);
}

bool qemu_can_run_between_blocks(void)
{
    return async_run_on_cpu && qemu_get_cpu;
}

static void run_work(struct CPUState *cpu G_GNUC_UNUSED, AnyCallback work)
{
    work();
}

void qemu_run_between_blocks(void (*work)(void))
{
    async_run_on_cpu(qemu_get_cpu(0), run_work, work);
}

bool qemu_can_stop_exactly(void)
{
    return qemu_has_clock() && use_icount && has_gdb_registers() && icount_update &&
           qemu_can_run_between_blocks() && qemu_shutdown_requested_get && cpu_stop_current;
}

void qemu_update_clock(void)
{
    icount_update(current_cpu);
}

/* If the main thread has already taken the request, it has also told the CPUs to stop. */
void qemu_stop_if_switched_off(void)
{
    struct CPUState *running = current_cpu;

    if (!qemu_shutdown_requested_get())
        return;
    for (int i = 0; (current_cpu = qemu_get_cpu(i)); i++)
        cpu_stop_current();
    current_cpu = running;
}

bool qemu_can_end_turns(void)
{
    return cpu_exit && rcu_add_force_rcu_notifier && has_gdb_registers();
}

static void ignore_notice(QemuNotifier *notifier G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

/* QEMU's thread that frees memory can end a turn to shorten its own wait, at a moment that goes by
 * the host's clock. Our turns end soon anyway, so remove its notifier, which follows a new one. */
void qemu_keep_turns_whole(void)
{
    static QemuNotifier ours = {.notify = ignore_notice};

    rcu_add_force_rcu_notifier(&ours);
    if (ours.next)
        rcu_remove_force_rcu_notifier(ours.next);
}

void qemu_end_turn(void)
{
    cpu_exit(current_cpu);
}

unsigned qemu_find_running_cpu(void)
{
    unsigned cpu = 0;

    while (cpu < PCSAMP_CPU_MAX - 1 && cpus[cpu].state != current_cpu)
        cpu++;
    return cpu;
}

static void add_to_counter(unsigned cpu, void *amount)
{
    *qemu_counters[qemu_running_cpu(cpu)] += GPOINTER_TO_UINT(amount);
}

void qemu_count_before(QemuInstruction *instruction, unsigned amount)
{
    if (scoreboard && !qemu_cpus_take_turns)
        qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(
            instruction, INLINE_ADD, (ScoreboardEntry){scoreboard, 0}, amount);
    else if (is_parallel) /* inline, all CPUs would share one counter */
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, add_to_counter, QEMU_NO_REGISTERS,
                                               GUINT_TO_POINTER(amount));
    else
        qemu_plugin_register_vcpu_insn_exec_inline(instruction, INLINE_ADD, &cpus[0].counter,
                                                   amount);
}

bool qemu_has_registers(void)
{
    return has_gdb_registers() || qemu_plugin_read_register;
}

int qemu_register_flags(void)
{
    return has_gdb_registers() ? QEMU_NO_REGISTERS : READS_REGISTERS;
}

uint64_t qemu_register(Register which)
{
    static __thread GByteArray *bytes;
    uint64_t value = 0;

    bytes = bytes ? bytes : g_byte_array_new();
    bytes->len = 0;
    if (has_gdb_registers()) {
        x86_cpu_gdb_read_register(current_cpu, bytes, registers[which].numbers[is_x86_64]);
    } else if (handles[which]) {
        qemu_plugin_read_register(handles[which], bytes);
    }
    if (bytes->len == sizeof value)
        memcpy(&value, bytes->data, sizeof value);
    else if (bytes->len == sizeof(uint32_t))
        memcpy(&value, bytes->data, sizeof(uint32_t));
    return GUINT64_FROM_LE(value);
}

bool qemu_is_in_cpu(void)
{
    return !has_gdb_registers() || current_cpu;
}

bool qemu_look_at(unsigned cpu)
{
    if (!has_gdb_registers() || !qemu_get_cpu)
        return false;
    current_cpu = qemu_get_cpu((int)cpu);
    return current_cpu;
}

bool qemu_has_memory(void)
{
    return (cpu_memory_rw_debug && has_gdb_registers()) || qemu_plugin_read_memory_vaddr;
}

bool qemu_read_memory(uint64_t address, void *bytes, size_t size)
{
    if (cpu_memory_rw_debug && has_gdb_registers())
        return cpu_memory_rw_debug(current_cpu, address, bytes, size, false) == 0;

    g_autoptr(GByteArray) copy = g_byte_array_new();
    if (!qemu_has_memory() || !qemu_plugin_read_memory_vaddr(address, copy, size))
        return false;
    memcpy(bytes, copy->data, size);
    return true;
}

bool qemu_read_physical(uint64_t address, void *bytes, size_t size)
{
    if (cpu_physical_memory_rw) {
        cpu_physical_memory_rw(address, bytes, size, false);
        return true;
    }

    g_autoptr(GByteArray) copy = g_byte_array_new();
    if (!qemu_plugin_read_memory_hwaddr || qemu_plugin_read_memory_hwaddr(address, copy, size) != 0)
        return false;
    memcpy(bytes, copy->data, size);
    return true;
}

bool qemu_find_memory(uint32_t access, uint64_t address, uint64_t *physical)
{
    const struct qemu_plugin_hwaddr *place = qemu_plugin_get_hwaddr(access, address);

    if (!place || qemu_plugin_hwaddr_is_io(place))
        return false;
    *physical = qemu_plugin_hwaddr_phys_addr(place);
    return true;
}

bool qemu_tells_of_traps(void)
{
    return qemu_plugin_register_vcpu_discon_cb != NULL;
}

bool qemu_has_clock(void)
{
    return qemu_clock_get_ns && &use_icount && icount_to_ns;
}

bool qemu_counts_instructions(void)
{
    return use_icount;
}

uint64_t qemu_instruction_time(void)
{
    return (uint64_t)icount_to_ns(1);
}

uint64_t qemu_clock(void)
{
    return (uint64_t)qemu_clock_get_ns(QEMU_GUEST_CLOCK);
}
