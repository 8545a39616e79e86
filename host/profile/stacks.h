/* From the tallies of captures to the profile's stacks. */
#ifndef PROFILE_STACKS_H
#define PROFILE_STACKS_H

#include "profile/programs.h"

/* The profile has its modules and its account already, and gets all the rest. */
void add_stacks(Profile *profile, const GPtrArray *captures, const Programs *programs);

#endif
