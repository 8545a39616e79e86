/* The recorder inside QEMU. It changes nothing in the guest: it only asks to be called as each
 * block begins, and for the word that each call pushes and each return pops. */
#include <stdio.h>
#include <unistd.h>

#include "plugin/callbacks.h"
#include "plugin/code/triggers.h"
#include "plugin/disks.h"
#include "plugin/follow.h"
#include "plugin/model/classify.h"
#include "plugin/record/masking.h"
#include "plugin/record/packets.h"
#include "plugin/record/recording.h"
#include "plugin/record/slices.h"
#include "plugin/record/timing.h"
#include "plugin/stops.h"
#include "plugin/turns.h"

static bool gives_turns;

static Instruction decode_translated(const QemuInstruction *instruction)
{
    unsigned size = (unsigned)MIN(qemu_plugin_insn_size(instruction), PCSAMP_INSTRUCTION_MAX);
    uint8_t bytes[PCSAMP_INSTRUCTION_MAX] = {0};

    qemu_copy_instruction(instruction, bytes, size);
    return decode(bytes, MAX(size, 1));
}

/* What makes a run repeat, whether or not it is recorded. */
static void steady_machine(QemuBlock *translation)
{
    QemuInstruction *last =
        qemu_plugin_tb_get_insn(translation, qemu_plugin_tb_n_insns(translation) - 1);
    Instruction decoded = decode_translated(last);

    if (gives_turns)
        turns_count_block(translation, decoded.flow == FLOW_HALT || decoded.is_pause);
    stops_watch(last, &decoded);
    disks_watch_block(translation);
}

static void watch_last_instruction(QemuInstruction *last, Block *block)
{
    int flags = qemu_register_flags();

    if (block->flow == FLOW_CALL || block->flow == FLOW_RETURN)
        qemu_plugin_register_vcpu_mem_cb(last, follow_access_callback(block), flags,
                                         QEMU_ANY_ACCESS, block);
    else if (flow_is_far(block->flow))
        qemu_plugin_register_vcpu_insn_exec_cb(last, follow_far_transfer, flags, block);
    else if (block->flow == FLOW_HALT)
        qemu_plugin_register_vcpu_insn_exec_cb(last, follow_halt, QEMU_NO_REGISTERS, block);
}

/* QEMU translates a block anew for each I/O privilege level, so that is known by now. */
static bool may_mask(const Block *block)
{
    enum {
        FLAGS_IO_LEVEL_3 = 3 << 12
    };

    return qemu_has_registers() &&
           (!block->is_user || !(~qemu_register(REGISTER_FLAGS) & FLAGS_IO_LEVEL_3));
}

/* The block begins at instruction `first` of the translation. */
static void watch_controls(QemuBlock *translation, unsigned first, Block *block)
{
    for (unsigned i = 0; block->controls && i < block->length; i++) {
        QemuInstruction *instruction = qemu_plugin_tb_get_insn(translation, first + i);
        Control control = decode_translated(instruction).control;

        if (control == CONTROL_LIDT)
            qemu_plugin_register_vcpu_mem_cb(instruction, follow_lidt, QEMU_NO_REGISTERS,
                                             QEMU_ANY_ACCESS, block);
        else if (control & (CONTROL_CLI | CONTROL_STI) && may_mask(block))
            qemu_plugin_register_vcpu_insn_exec_cb(
                instruction, control == CONTROL_CLI ? masking_cli : masking_sti, QEMU_NO_REGISTERS,
                GUINT_TO_POINTER(i));
    }
}

static void translate(QemuBlock *translation)
{
    HOLD_LOCK();
    Block **blocks;
    unsigned count = blocks_translate(translation, &blocks), done = 0;

    qemu_plugin_register_vcpu_tb_exec_cb(translation, callback_for_blocks(), qemu_register_flags(),
                                         blocks[0]);
    for (unsigned i = 0; i < count; done += blocks[i++]->length) {
        recording_see_block(blocks[i]);
        if (i > 0)
            qemu_plugin_register_vcpu_insn_exec_cb(qemu_plugin_tb_get_insn(translation, done),
                                                   callback_for_piece, qemu_register_flags(),
                                                   blocks[i]);
        watch_controls(translation, done, blocks[i]);
        if (is_timed)
            timing_watch_block(blocks[i], translation, done);
    }
    watch_last_instruction(qemu_plugin_tb_get_insn(translation, done - 1), blocks[count - 1]);
    steady_machine(translation);
}

static void finish(void)
{
    HOLD_LOCK();

    follow_last_blocks();
    recording_close();
}

/* Of "name=value", or NULL. */
static const char *argument(int argc, char **argv, const char *name)
{
    for (int i = 0; i < argc; i++)
        if (g_str_has_prefix(argv[i], name) && argv[i][strlen(name)] == '=')
            return argv[i] + strlen(name) + 1;
    return NULL;
}

static int refuse(const char *why)
{
    fprintf(stderr, "pcsamp: %s\n", why);
    return -1;
}

static int start_recording(uint64_t id, const QemuInfo *info, int argc, char **argv)
{
    const char *path = argument(argc, argv, "settings"), *report = argument(argc, argv, "report");
    char *contents = NULL; /* holds the triggers for good */
    gsize size = 0;

    if (!path || !report || !g_file_get_contents(path, &contents, &size, NULL) ||
        size < sizeof settings)
        return refuse("this plugin is for `pcsamp record` to load");

    memcpy(&settings, contents, sizeof settings);
    if (!packets_open(report))
        return refuse("the plugin cannot reach `pcsamp record`");
    is_timed = settings.cache_bytes[0];
    if (is_timed && !classify_open())
        return refuse("--cycles needs the Capstone library, which the plugin cannot load");
    if (settings.outside.flags & PCSAMP_OUTSIDE_TRACED &&
        !slices_open(argument(argc, argv, "slices")))
        return refuse("the plugin cannot make its file for the trace");
    qemu_open(id, info, (QemuEvents){translate, finish, follow_trap});
    cpu_count = settings.run.cpus = (unsigned)info->most_cpus;
    is_parallel = cpu_count > 1;
    turns_tell_forgone = follow_forgone_turn;
    is_exact = settings.outside.flags & PCSAMP_OUTSIDE_EXACT;
    settings.outside.flags |= (qemu_has_clock() ? 0 : PCSAMP_OUTSIDE_NO_CLOCK) |
                              (qemu_has_registers() ? 0 : PCSAMP_OUTSIDE_NO_RINGS);
    recording_open(triggers_set((const void *)(contents + sizeof settings),
                                (size - sizeof settings) / sizeof(struct pcsamp_trigger)));
    return 0;
}

int qemu_plugin_install(uint64_t id, const QemuInfo *info, int argc, char **argv)
{
    if (!qemu_is_known(info))
        return refuse("this QEMU is newer than the plugin");
    if (argument(argc, argv, "probe"))
        _exit(qemu_can_end_turns() && disks_can_be_timed() ? PCSAMP_PROBE_STEADIES
                                                           : PCSAMP_PROBE_LOADED);
    gives_turns = argument(argc, argv, "turns");
    if (info->most_cpus > PCSAMP_CPU_MAX)
        return refuse("at most 32 CPUs can be recorded, or take turns; give -smp fewer");
    if (argument(argc, argv, "disks"))
        disks_open();
    if (argument(argc, argv, "settings") || argc == 0)
        return start_recording(id, info, argc, argv);
    qemu_open(id, info, (QemuEvents){.translate = steady_machine});
    return 0;
}
