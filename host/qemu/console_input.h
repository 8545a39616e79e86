/* Types standard input into the console, a key at a time, when the program is ready for each.
 *
 * A program that takes keys by interrupt keeps them in a small queue, and loses those that come
 * while it is busy. So the next key goes when the last has been taken from the UART, and the
 * program is idle: it says so through Tutor, or it has halted, or it comes back to the same
 * registers and stack. One that stays busy gets the key after a while all the same.
 *
 * In a paced run, a key that comes after a pause goes at once, since its timing may matter. */
#ifndef QEMU_CONSOLE_INPUT_H
#define QEMU_CONSOLE_INPUT_H

#include "qemu/monitor.h"
#include "qemu/qemu.h"

typedef struct ConsoleInput ConsoleInput;

ConsoleInput *console_input_new(const Qemu *qemu, Monitor *monitor, bool is_paced);
void console_input_free(ConsoleInput *input);

/* Whether it has run out of keys, and standard input may have more. */
bool console_input_wants_keys(const ConsoleInput *input);
bool console_input_has_keys(const ConsoleInput *input);
/* Whether the program has asked Tutor for a key. */
bool console_input_is_awaited(const ConsoleInput *input);
/* Call when standard input is readable. If gdb reads it too, a key at a time is taken. */
void console_input_read_keys(ConsoleInput *input, bool is_shared);

/* What the program has been seen to do. */
void console_input_saw_output(ConsoleInput *input);
void console_input_saw_request(ConsoleInput *input);
/* Whether it takes keys by interrupt from the other serial port only. */
bool console_input_is_at_wrong_port(const ConsoleInput *input);

/* Types a key if it is time to. Call about every millisecond while there are keys. */
void console_input_send(ConsoleInput *input);

#endif
