/* The code at which a recording from outside starts and stops. */
#ifndef RECORD_TRIGGERS_H
#define RECORD_TRIGGERS_H

#include "qemu/image.h"
#include "record/settings.h"

/* Of struct pcsamp_trigger. Fails if the settings name a function that no program has. */
GArray *find_triggers(const Image *image, const RecordSettings *settings);

#endif
