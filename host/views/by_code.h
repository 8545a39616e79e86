/* How `report --by file` tells files apart. */
#ifndef VIEWS_BY_CODE_H
#define VIEWS_BY_CODE_H

#include "profile/profile.h"

/* A path, or else the name of what stands in for one. */
const char *file_name_of(const Frame *frame);

#endif
