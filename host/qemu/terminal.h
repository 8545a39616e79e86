/* Makes the user's terminal behave like one on a serial line: no echo and no line editing.
 * Ctrl-C still signals pcsamp. */
#ifndef QEMU_TERMINAL_H
#define QEMU_TERMINAL_H

#include <stdbool.h>

/* Whether it is a terminal, and we are not a background job on it. */
bool terminal_is_ours(int descriptor);
/* The terminal is put back by terminal_restore, or at exit. */
void terminal_make_raw(void);
void terminal_restore(void);

#endif
