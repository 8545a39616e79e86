/* Where every tick of the run went, and the warnings that follow from that. */
#ifndef PROFILE_ACCOUNTING_H
#define PROFILE_ACCOUNTING_H

#include "profile/profile.h"

/* Fills in the account and the period, from an array of Capture that is not empty. */
void account_for_captures(Profile *profile, const GPtrArray *captures);
/* Once the profile has its stacks. */
void warn_about_profile(Profile *profile);

#endif
