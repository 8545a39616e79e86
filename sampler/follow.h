/* The loader's sampler obeys a program that holds only the core, by watching that core's state. */
#ifndef PCSAMP_FOLLOW_H
#define PCSAMP_FOLLOW_H

#include "format/capture.h"

/* In the tick, before the sample: whether the program has sampling on. */
int pcsamp_follow(const struct pcsamp_session *session);

#endif
