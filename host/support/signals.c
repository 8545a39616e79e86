#include "support/signals.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct Cleaner {
    void (*clean_up)(void);
    const struct Cleaner *next;
} Cleaner;

static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
static const Cleaner *volatile cleaners;

static bool is_ignored(int signal_number)
{
    struct sigaction present;

    return sigaction(signal_number, NULL, &present) == 0 && present.sa_handler == SIG_IGN;
}

static void clean_up_and_die(int signal_number)
{
    for (const Cleaner *cleaner = cleaners; cleaner; cleaner = cleaner->next)
        cleaner->clean_up();
    raise(signal_number);
}

void signals_clean_up_with(void (*clean_up)(void))
{
    const struct sigaction action = {.sa_handler = clean_up_and_die, .sa_flags = (int)SA_RESETHAND};

    cleaners = g_memdup2(&(Cleaner){clean_up, cleaners}, sizeof(Cleaner));
    atexit(clean_up);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (!is_ignored(endings[i]))
            sigaction(endings[i], &action, NULL);
}

HeldSignals signals_hold(void)
{
    HeldSignals held;
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (endings[i] != SIGHUP || !is_ignored(SIGHUP)) /* as it is under nohup */
            sigaddset(&set, endings[i]);
    sigprocmask(SIG_BLOCK, &set, &held.mask_before);
    held.descriptor = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
    return held;
}

int signals_take(const HeldSignals *held)
{
    struct signalfd_siginfo received;

    if (read(held->descriptor, &received, sizeof received) != sizeof received)
        return 0;
    return (int)received.ssi_signo;
}

void signals_release(const HeldSignals *held)
{
    while (signals_take(held))
        continue;
    close(held->descriptor);
    sigprocmask(SIG_SETMASK, &held->mask_before, NULL);
}
