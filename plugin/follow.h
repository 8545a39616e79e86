/* Follows a CPU from each block to the next: counts what ran, and works out how it got there. */
#ifndef PLUGIN_FOLLOW_H
#define PLUGIN_FOLLOW_H

#include "plugin/record/cpu.h"

/* That block begins on that CPU. The second also runs the model of --cycles on the one before. */
void follow_block(unsigned index, Block *to, bool exactly);
void follow_and_time(unsigned index, Block *to);

/* The commonest calls, returns and jumps need few checks. NULL for any other. */
Block *follow_near_destination(Cpu *cpu, Block *translated);
/* To such a destination, once the run has been counted. */
void follow_move_on(Cpu *cpu, Block *to, bool exactly);

/* QEMU's callbacks. The data is the Block. */
QemuAccessCallback *follow_access_callback(const Block *block);
QemuCallback follow_far_transfer, follow_halt;
QemuAccessCallback follow_lidt;
void follow_trap(unsigned cpu);

void follow_forgone_turn(unsigned cpu, uint64_t instructions, bool has_run);

/* At the end, for the blocks that no other has followed. */
void follow_last_blocks(void);

#endif
