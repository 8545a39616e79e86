/* Under -icount the CPUs share one thread, and QEMU lets one run until the next timer is due. That
 * can be 100 ms, which it may spend spinning on another's lock; and on 7.2 the same CPU then runs
 * again. So we end each turn ourselves.
 *
 * All CPUs run up to one horizon, in instructions, which the first to come round again moves on. It
 * moves by a random step: with a fixed one, a loop could be inside its lock every time. QEMU cuts a
 * turn short at each timer and IPI; the horizon then waits for that CPU. One that gives its turn
 * up, with hlt or pause, forgoes the rest. */
#include "plugin/turns.h"

#include <glib.h>

#include "format/capture.h"

enum {
    MEAN_STEP = 2000,
    NOBODY = PCSAMP_CPU_MAX
};

void (*turns_tell_forgone)(unsigned cpu, uint64_t instructions, bool has_run);

static uint64_t horizon, positions[PCSAMP_CPU_MAX];
static unsigned running = NOBODY, cpus_seen;

static void move_horizon(void)
{
    static GRand *steps;
    static uint64_t step;

    for (unsigned cpu = 0; cpu < PCSAMP_CPU_MAX; cpu++) {
        uint64_t left = horizon - MIN(positions[cpu], horizon);

        positions[cpu] += left;
        if (left && cpu < cpus_seen && turns_tell_forgone)
            turns_tell_forgone(cpu, left, left < step);
    }
    steps = steps ?: g_rand_new_with_seed(0);
    step = (uint64_t)g_rand_int_range(steps, MEAN_STEP / 2, MEAN_STEP * 3 / 2);
    horizon += step;
}

G_GNUC_NO_INLINE static void begin_turn(unsigned cpu)
{
    static unsigned turns_to_wait;

    if (!cpus_seen)
        qemu_keep_turns_whole();
    cpus_seen = MAX(cpus_seen, cpu + 1);
    if (running != NOBODY)
        turns_to_wait = cpus_seen - 1;
    if (turns_to_wait > 0) {
        turns_to_wait--;
    } else if (horizon <= positions[cpu]) {
        move_horizon();
    }
    running = cpu;
}

static void count_block(unsigned as_told, void *instructions)
{
    unsigned cpu = qemu_running_cpu(as_told);

    if (G_UNLIKELY(cpu != running))
        begin_turn(cpu);
    positions[cpu] += GPOINTER_TO_SIZE(instructions);
    if (G_UNLIKELY(positions[cpu] >= horizon)) {
        running = NOBODY;
        qemu_end_turn();
    }
}

static void count_last_block(unsigned as_told, void *instructions)
{
    count_block(as_told, instructions);
    running = NOBODY;
}

void turns_count_block(QemuBlock *translation, bool gives_turn_up)
{
    qemu_plugin_register_vcpu_tb_exec_cb(
        translation, gives_turn_up ? count_last_block : count_block, QEMU_NO_REGISTERS,
        GSIZE_TO_POINTER(qemu_plugin_tb_n_insns(translation)));
}
