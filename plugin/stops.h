/* Has a halt and a power-off take effect at their instruction, so that runs repeat. */
#ifndef PLUGIN_STOPS_H
#define PLUGIN_STOPS_H

#include "plugin/code/decode.h"
#include "plugin/qemu.h"

/* For the last instruction of each block, as it is translated. */
void stops_watch(QemuInstruction *last, const Instruction *decoded);

#endif
