/* How `report --by program` tells programs apart. */
#ifndef VIEWS_BY_PROGRAM_H
#define VIEWS_BY_PROGRAM_H

#include "profile/profile.h"

/* A module's name, or else the name of what stands in for one. */
const char *program_name_of(const Location *location, const Frame *frame);

#endif
