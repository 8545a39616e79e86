/* QEMU leaves halts and power-offs to its main thread, which races with the CPUs. */
#include "plugin/stops.h"

#include <glib.h>

#include "format/plugin.h"

/* The main thread may skip to the next timer as soon as the CPU has halted. It would overshoot by
 * the instructions that the clock has yet to count. */
static void before_halt(unsigned cpu G_GNUC_UNUSED, void *unused G_GNUC_UNUSED)
{
    qemu_update_clock();
}

/* To look after every write would be slow. An exit port can lie anywhere, but ends the run at its
 * first write. */
static void before_output(unsigned cpu G_GNUC_UNUSED, void *fixed_port)
{
    static bool was_written[UINT16_MAX + 1];
    uint16_t port = (uint16_t)(GPOINTER_TO_UINT(fixed_port) ?: qemu_register(REGISTER_DX));

    if (!was_written[port] || is_power_off_port(port))
        qemu_run_between_blocks(qemu_stop_if_switched_off);
    was_written[port] = true;
}

void stops_watch(QemuInstruction *last, const Instruction *decoded)
{
    if (!qemu_can_stop_exactly())
        return;
    if (decoded->flow == FLOW_HALT)
        qemu_plugin_register_vcpu_insn_exec_cb(last, before_halt, QEMU_NO_REGISTERS, NULL);
    else if (decoded->is_out)
        qemu_plugin_register_vcpu_insn_exec_cb(last, before_output, qemu_register_flags(),
                                               GUINT_TO_POINTER(decoded->port));
}
