/* Types standard input into the console, a key at a time, when the program is ready for each.
 *
 * A program that takes keys by interrupt keeps them in a small queue, and loses those that come
 * while it is busy. So the next key goes when the last has been taken from the UART, and the
 * program is idle: it says so through Tutor, or it has halted, or it comes back to the same
 * registers and stack. One that stays busy gets the key after a while all the same. */
#ifndef QEMU_TYPIST_H
#define QEMU_TYPIST_H

#include "qemu/monitor.h"
#include "qemu/qemu.h"

typedef struct Typist Typist;

Typist *typist_new(const Qemu *qemu, Monitor *monitor);
void typist_free(Typist *typist);

/* Whether it has run out of keys, and standard input may have more. */
bool typist_wants_keys(const Typist *typist);
bool typist_has_keys(const Typist *typist);
/* Call when standard input is readable. */
void typist_read_keys(Typist *typist);

/* What the program has been seen to do. */
void typist_saw_output(Typist *typist);
void typist_saw_request(Typist *typist);
/* Whether it takes keys by interrupt from the other serial port only. */
bool typist_is_at_wrong_port(const Typist *typist);

/* Types a key if it is time to. Call about every millisecond while there are keys. */
void typist_work(Typist *typist);

#endif
