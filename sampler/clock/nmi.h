/* What the NMI clocks share. A timer interrupts the CPU that started it, which passes the tick on
 * to the others. An NMI that is neither goes to the program's handler. */
#ifndef PCSAMP_NMI_H
#define PCSAMP_NMI_H

#include "clock/clock.h"

enum pcsamp_nmi {
    PCSAMP_NMI_FOREIGN,
    PCSAMP_NMI_TICK,
    PCSAMP_NMI_ECHO,      /* ours, but for a tick that has been served already */
    PCSAMP_NMI_MAYBE_ECHO /* from a timer that can fire again while its tick is being served */
};

struct pcsamp_nmi_timer {
    int (*start)(const PCsamp_config *config); /* 0 or an error */
    enum pcsamp_loss (*stop)(void);
    enum pcsamp_nmi (*identify)(void);
    void (*rearm)(void);
};

int pcsamp_nmi_start(const struct pcsamp_nmi_timer *timer, const PCsamp_config *config);
enum pcsamp_loss pcsamp_nmi_stop(void);

/* With several CPUs a last NMI may still be on its way when the clock stops, so the vector stays
 * ours until a clock is started again. This gives it back. */
void pcsamp_nmi_release_vector(void);

#endif
