/* Gives several CPUs short, fair turns on the instruction clock. */
#ifndef PLUGIN_TURNS_H
#define PLUGIN_TURNS_H

#include "plugin/qemu.h"

/* If set, hears of what a CPU has left of its turn, and whether it has used any of it. */
extern void (*turns_tell_forgone)(unsigned cpu, uint64_t instructions, bool has_run);

/* For each block, as it is translated. */
void turns_count_block(QemuBlock *translation, bool gives_turn_up);

#endif
