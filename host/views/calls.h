/* Who calls whom. */
#ifndef VIEWS_CALLS_H
#define VIEWS_CALLS_H

#include "profile/profile.h"
#include "views/table.h"

/* From the outermost callers down; or, given a function, from that one up through its callers.
 * Leaves out the branches that have less than `least_percent` of the samples. */
Table *call_tree_table(const Profile *profile, const Function *callee, double least_percent);
/* The function's direct callers. */
Table *callers_table(const Profile *profile, const Function *callee);

#endif
