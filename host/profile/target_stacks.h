/* From the tallies of a sampler that knows only addresses to the profile's stacks. */
#ifndef PROFILE_TARGET_STACKS_H
#define PROFILE_TARGET_STACKS_H

#include "profile/programs.h"
#include "profile/stack_builder.h"

/* The profile has its modules and its account already. `captures` are of Capture. */
void add_target_stacks(StackBuilder *builder, const GPtrArray *captures, const Programs *programs);

#endif
