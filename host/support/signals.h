/* The signals that end a command: Ctrl-C, a hang-up, a kill and a closed pipe. */
#ifndef SUPPORT_SIGNALS_H
#define SUPPORT_SIGNALS_H

#include <signal.h>

/* Adds a function to call at exit or on one of them. It must be safe in a signal handler. */
void signals_clean_up_with(void (*clean_up)(void));

typedef struct {
    int descriptor; /* readable when one has come */
    sigset_t mask_before;
} HeldSignals;

/* While they are held, they wait to be taken. */
HeldSignals signals_hold(void);
/* The number of one that has come, or 0. */
int signals_take(const HeldSignals *held);
/* Forgets those not taken: a second Ctrl-C must not cost the profile that the first asked for. */
void signals_release(const HeldSignals *held);

#endif
