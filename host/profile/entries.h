/* A recorder counts the calls that it sees, but a compiler turns a last call into a jump. Mostly a
 * function's first instruction tells the true number. */
#ifndef PROFILE_ENTRIES_H
#define PROFILE_ENTRIES_H

#include "profile/profile.h"

/* Whether the code is a whole function whose first instruction runs once for each call. */
bool first_instruction_counts_calls(const Code *code);

#endif
