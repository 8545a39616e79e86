/* Source files that are no longer those which the program was built from. */
#ifndef PROFILE_EDITED_SOURCES_H
#define PROFILE_EDITED_SOURCES_H

#include "profile/profile.h"

/* The set of those that the profile's frames name. It reads them all. */
GHashTable *edited_sources(const Profile *profile);
/* For the caller to free; NULL if the set is empty. */
char *edited_sources_warning(const Profile *profile, GHashTable *edited);

#endif
