/* Links objects, the library and Tutor into a self-booting image. */
#ifndef TOOLCHAIN_LINK_H
#define TOOLCHAIN_LINK_H

#include "support/process.h"

/* `options` are gcc's. Returns the program's path in the workspace, or exits 1 after the linker's
 * own messages. */
const char *link_program(const Words *objects, const Words *options);

#endif
