/* Links objects, the library and Tutor into a self-booting image. */
#ifndef MACHINE_LINK_H
#define MACHINE_LINK_H

#include "machine/process.h"

/* `options` are gcc's. Returns the program's path in the workspace, or exits 1 after the linker's
 * own messages. */
const char *link_program(const Words *objects, const Words *options);

#endif
