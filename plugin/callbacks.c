#include "plugin/callbacks.h"

#include "plugin/follow.h"
#include "plugin/follow_timed.h"
#include "plugin/record/recording.h"
#include "plugin/record/trace.h"

static void follow_block_of_any_cpu(unsigned cpu, void *block)
{
    follow_block(qemu_running_cpu(cpu), block, is_exact);
}

static void follow_sampled_block(unsigned cpu G_GNUC_UNUSED, void *block)
{
    follow_block(0, block, false);
}

static void follow_exact_block(unsigned cpu G_GNUC_UNUSED, void *block)
{
    follow_block(0, block, true);
}

/* Samples alone could not tell how many instructions the function of --only has run. */
static void follow_block_for_only(unsigned index, void *block)
{
    Cpu *cpu = &cpus[qemu_running_cpu(index)];
    uint64_t before = cpu->executed;
    bool counts = is_recording && keeps_one_function() && cpu->block &&
                  is_chosen(context_of_count(cpu->stack.top, cpu->stack.cpu), cpu->block);

    follow_block_of_any_cpu(index, block);
    cpu->chosen_instructions += counts ? cpu->executed - before : 0;
}

static void follow_timed_block_of_any_cpu(unsigned cpu, void *block)
{
    follow_and_time(qemu_running_cpu(cpu), block);
}

/* Another thread may be sending this one's estimates. */
static void follow_timed_block_on_thread(unsigned cpu, void *block)
{
    HOLD_LOCK();

    follow_timed_block_of_any_cpu(cpu, block);
}

static QemuCallback *untraced_callback(void)
{
    if (is_timed)
        return !is_parallel                        ? follow_timed_block
               : settings.outside.instruction_time ? follow_timed_block_of_any_cpu
                                                   : follow_timed_block_on_thread;
    if (settings.outside.flags & PCSAMP_OUTSIDE_ONLY && !is_exact)
        return follow_block_for_only;
    return is_parallel ? follow_block_of_any_cpu
           : is_exact  ? follow_exact_block
                       : follow_sampled_block;
}

static QemuCallback *follow_untraced_block;

G_GNUC_NO_INLINE static void follow_and_trace(unsigned index, void *block)
{
    Cpu *cpu = &cpus[qemu_running_cpu(index)];
    const Block *from = cpu->block;

    follow_untraced_block(index, block);
    trace_follow(cpu, from);
}

/* A shortcut changes nothing that is traced. */
static void follow_sampled_and_traced_block(unsigned index, void *block)
{
    const Block *from = cpus->block;

    if (from && from->always_begun + *qemu_counters[0] == from->length &&
        block_is_shortcut(from, block))
        follow_sampled_block(0, block);
    else
        follow_and_trace(index, block);
}

QemuCallback *callback_for_blocks(void)
{
    follow_untraced_block = untraced_callback();
    if (!(settings.outside.flags & PCSAMP_OUTSIDE_TRACED))
        return follow_untraced_block;
    return follow_untraced_block == follow_sampled_block ? follow_sampled_and_traced_block
                                                         : follow_and_trace;
}

void callback_for_piece(unsigned cpu, void *translated)
{
    uint64_t address = cpus[qemu_running_cpu(cpu)].block->end;
    Block *piece = translated;

    if (piece->address != address) { /* its page is mapped twice */
        HOLD_LOCK();
        piece = block_moved(piece, address);
    }
    callback_for_blocks()(cpu, piece);
}
