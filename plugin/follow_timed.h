/* The quick way from block to block with --cycles, on a machine with one CPU. */
#ifndef PLUGIN_FOLLOW_TIMED_H
#define PLUGIN_FOLLOW_TIMED_H

#include "plugin/qemu.h"

/* The data is the Block. */
QemuCallback follow_timed_block;

#endif
