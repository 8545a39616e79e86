/* Stacks as flame graphs see them: functions alone, whatever the address, task or CPU. */
#ifndef EXPORTS_CALL_PATHS_H
#define EXPORTS_CALL_PATHS_H

#include "profile/profile.h"

typedef struct {
    guint64 count;
    guint depth;
    const Function *functions[]; /* the outermost first, inlined ones included */
} CallPath;

/* Of CallPath, all different, in the order of their names; a path comes before its extensions. */
GPtrArray *call_paths(const Profile *profile);

#endif
