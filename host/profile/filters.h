/* What --task, --mark, --cpu, --kernel and --user let through. */
#ifndef PROFILE_FILTERS_H
#define PROFILE_FILTERS_H

#include "profile/load.h"

/* A task also answers to its id. The label may be NULL. */
bool label_is_named(const Label *label, const char *name, bool is_task);

bool filters_keep_task(const ProfileOptions *options, const Label *task);
/* Looks at all but the stack's locations. */
bool filters_keep(const ProfileOptions *options, const Stack *stack);

/* Fails if a filter names what the run does not have, and says what it has. */
void filters_check(const Profile *profile);
/* As options, such as "--task sh --user", or "". For the caller to free. */
char *filters_describe(const ProfileOptions *options);

#endif
