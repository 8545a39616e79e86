/* The VGA text screen, for programs that print nowhere else. */
#ifndef MACHINE_SCREEN_H
#define MACHINE_SCREEN_H

#include "machine/monitor.h"

/* Its lines, or NULL if it shows nothing but the BIOS's own messages. */
char *screen_text(Monitor *monitor);

#endif
