/* What the oracle does in one way on QEMU 7.2, and in another on QEMU 10. */
#ifndef QEMU_VERSIONS_H
#define QEMU_VERSIONS_H

#include "qemu_plugin.h"

enum {
    LONGEST_INSTRUCTION = 15
};

/* Of runs of instructions; QEMU's translated code adds to it. All zeros is a fresh one. */
typedef struct {
    uint64_t total; /* where QEMU has no scoreboards */
    QemuScore score;
    uint64_t total_at_reset;
} Counter;

void counter_attach(Counter *counter, struct qemu_plugin_insn *instruction);
uint64_t counter_read(const Counter *counter);
void counter_reset(Counter *counter);

void copy_instruction(const QemuInfo *qemu, const struct qemu_plugin_insn *instruction,
                      uint8_t code[LONGEST_INSTRUCTION]);

#endif
