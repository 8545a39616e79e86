/* gprof names bare addresses from one program's symbols, and by rules of its own. These are the
 * addresses at which it names a profile's locations rightly, or not at all. */
#ifndef EXPORTS_GPROF_PLACES_H
#define EXPORTS_GPROF_PLACES_H

#include "profile/profile.h"

enum {
    GPROF_BIN_BYTES = 2
};

typedef struct {
    Address address;
    bool is_named;     /* as the end of an arc */
    bool gets_samples; /* the last symbol may not */
} GprofPlace;

/* One for each location, by its index, for the caller to free. */
GprofPlace *gprof_places(const Profile *profile);

#endif
