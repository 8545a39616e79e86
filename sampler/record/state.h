/* The sampler's settings and its place in the life cycle. Only control.c changes them, as it does
 * the core's pcsamp_status, which says whether sampling is on. */
#ifndef PCSAMP_STATE_H
#define PCSAMP_STATE_H

#include "capture/image.h"
#include "clock/choice.h"

struct pcsamp_state {
    PCsamp_config config;        /* the program's, with the defaults and the session's put in */
    struct pcsamp_choice choice; /* the default clock, untried, until one is chosen */
    int is_chosen, has_stacks;

    const struct pcsamp_session *session; /* null outside `pcsamp record` */
    int session_is_in_charge; /* the session runs the clock, until the program calls PCsamp_on */
    const void *unwind_table; /* in place of the one that is linked in, or null */
    int has_dumped;
};

extern struct pcsamp_state pcsamp_state;

#endif
