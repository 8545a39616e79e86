/* The VGA text screen, for programs that print nowhere else. */
#ifndef QEMU_SCREEN_H
#define QEMU_SCREEN_H

#include "qemu/monitor.h"

/* Its lines, or NULL if it shows nothing but the BIOS's own messages. */
char *screen_text(Monitor *monitor);

#endif
