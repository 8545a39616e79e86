/* From the tallies of recordings from outside to the profile's stacks. */
#ifndef PROFILE_OUTSIDE_STACKS_H
#define PROFILE_OUTSIDE_STACKS_H

#include "profile/programs.h"
#include "profile/stack_builder.h"

/* The profile has its main module and its account already. `captures` are of Capture. */
void add_outside_stacks(StackBuilder *builder, const GPtrArray *captures, const Programs *programs);

#endif
