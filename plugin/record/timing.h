/* Runs the model of --cycles on each CPU's blocks and accesses. */
#ifndef PLUGIN_TIMING_H
#define PLUGIN_TIMING_H

#include "plugin/record/cpu.h"

/* Until then, all passes the model by. */
void timing_start(void);

/* With the lock, as a block is translated from that instruction of QEMU's on. */
void timing_watch_block(Block *block, QemuBlock *translation, unsigned first);

/* The run of `block` has just been counted, unless `count` is NULL, and `next` follows. */
void timing_add_run(const Cpu *cpu, const Block *block, unsigned instructions, Count *count,
                    const Block *next);
/* Likewise for a whole run that was counted, and has led straight to `next`. */
void timing_add_branch(const Cpu *cpu, Count *count, const Block *next);

#endif
