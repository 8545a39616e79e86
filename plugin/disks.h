/* Has each request to a disk take a fixed time on the instruction clock, however slow the host. */
#ifndef PLUGIN_DISKS_H
#define PLUGIN_DISKS_H

#include "plugin/qemu.h"

bool disks_can_be_timed(void);
void disks_open(void);
/* For each block, as it is translated. */
void disks_watch_block(QemuBlock *translation);

#endif
