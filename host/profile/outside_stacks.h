/* From the tally of a recording from outside to the profile's stacks. */
#ifndef PROFILE_OUTSIDE_STACKS_H
#define PROFILE_OUTSIDE_STACKS_H

#include "capture/capture.h"
#include "profile/code_match.h"
#include "profile/stack_builder.h"

/* The profile has its main module and its account already. */
void add_outside_stacks(StackBuilder *builder, const Capture *capture, const CodeMatch *match);

#endif
