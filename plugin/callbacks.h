/* What QEMU calls as a block begins. Each kind of recording has its own, which does no more than
 * that one needs. The data is the Block. */
#ifndef PLUGIN_CALLBACKS_H
#define PLUGIN_CALLBACKS_H

#include "plugin/qemu.h"

QemuCallback *callback_for_blocks(void);
/* As a block begins in the middle of one of QEMU's. */
void callback_for_piece(unsigned cpu, void *translated);

#endif
