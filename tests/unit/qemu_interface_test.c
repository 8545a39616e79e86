/* plugin/qemu.c against the versions of QEMU's interface that no Debian release has. This stands
 * for a QEMU without modules. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <glib.h>

#include "plugin/qemu.h"

typedef void (*AnyCallback)(void);

static guint descriptor_size;
static AnyCallback start_cpu, translate;
static QemuBlock *translated;

void qemu_plugin_register_vcpu_init_cb(uint64_t id G_GNUC_UNUSED, AnyCallback callback)
{
    start_cpu = callback;
}

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id G_GNUC_UNUSED, AnyCallback callback)
{
    translate = callback;
}

#define NEVER_USED(name)                                                                           \
    void qemu_plugin_##name(void)                                                                  \
    {                                                                                              \
    }
NEVER_USED(register_atexit_cb)
NEVER_USED(insn_data)
NEVER_USED(get_hwaddr)
NEVER_USED(hwaddr_is_io)
NEVER_USED(hwaddr_phys_addr)

void qemu_plugin_register_vcpu_insn_exec_cb(QemuInstruction *instruction G_GNUC_UNUSED,
                                            QemuCallback *callback G_GNUC_UNUSED,
                                            int flags G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

void *qemu_plugin_scoreboard_new(void)
{
    static uint64_t counter;

    return &counter;
}

void *qemu_plugin_scoreboard_find(void *board)
{
    return board;
}

/* A register's handle is its value. */
GArray *qemu_plugin_get_registers(void)
{
    static const char *const names[] = {"eax", "esp", "eip"};
    GArray *descriptors = g_array_new(FALSE, FALSE, descriptor_size);

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        g_array_append_vals(
            descriptors, (const void *[4]){GSIZE_TO_POINTER(descriptor_size + i), names[i], "core"},
            1);
    return descriptors;
}

int qemu_plugin_read_register(void *handle, GByteArray *bytes)
{
    g_byte_array_append(bytes, (const guint8 *)&(guint32){GPOINTER_TO_UINT(handle)},
                        sizeof(guint32));
    return 1;
}

/* QEMU's list for the CPUs' thread begins with the notifier that ends a turn. */
static QemuNotifier turn_ender, *notifiers = &turn_ender;

void rcu_add_force_rcu_notifier(QemuNotifier *notifier)
{
    notifier->next = notifiers;
    notifiers->link_to_it = &notifier->next;
    notifiers = notifier;
}

void rcu_remove_force_rcu_notifier(QemuNotifier *notifier)
{
    *notifier->link_to_it = notifier->next;
}

static void note_translation(QemuBlock *block)
{
    translated = block;
}

static void *boot(void *version)
{
    QemuBlock *block = version;

    qemu_open(99, &(QemuInfo){"i386", 2, GPOINTER_TO_INT(version), true, 1, 1},
              (QemuEvents){.translate = note_translation});
    if (GPOINTER_TO_INT(version) < 7) {
        ((void (*)(uint64_t, unsigned))start_cpu)(99, 0);
        ((void (*)(uint64_t, QemuBlock *))translate)(99, block);
    } else {
        ((void (*)(unsigned))start_cpu)(0);
        ((void (*)(QemuBlock *))translate)(block);
    }
    return NULL;
}

static void each_version_gives_blocks_and_registers(void **state G_GNUC_UNUSED)
{
    for (int version = 2; version <= 7; version++) {
        descriptor_size = (version < 6 ? 3 : 4) * sizeof(void *);
        /* Each on a thread of its own, or the CPUs would seem to take turns. */
        g_thread_join(g_thread_new("cpu", boot, GINT_TO_POINTER(version)));
        assert_ptr_equal(translated, GINT_TO_POINTER(version));
        assert_int_equal(qemu_register(REGISTER_SP), descriptor_size + 1);
        assert_int_equal(qemu_register(REGISTER_IP), descriptor_size + 2);
        assert_int_not_equal(qemu_register_flags(), QEMU_NO_REGISTERS);
    }
}

static void a_later_version_is_not_known(void **state G_GNUC_UNUSED)
{
    assert_true(qemu_is_known(&(QemuInfo){"i386", 7, 7, true, 1, 1}));
    assert_false(qemu_is_known(&(QemuInfo){"i386", 7, 8, true, 1, 1}));
}

static void freeing_memory_ends_no_turn(void **state G_GNUC_UNUSED)
{
    qemu_keep_turns_whole();
    for (QemuNotifier *each = notifiers; each; each = each->next) {
        assert_ptr_not_equal(each, &turn_ender);
        each->notify(each, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_version_gives_blocks_and_registers),
                                       cmocka_unit_test(a_later_version_is_not_known),
                                       cmocka_unit_test(freeing_memory_ends_no_turn)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
