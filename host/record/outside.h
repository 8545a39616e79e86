/* Whether the recorder from outside can be used. */
#ifndef RECORD_OUTSIDE_H
#define RECORD_OUTSIDE_H

#include "record/recorder.h"

/* Why not, or NULL if it can. Tries the plugin in the QEMU that would run the image. */
const char *outside_obstacle(const Image *image);

#endif
