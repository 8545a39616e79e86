/* Which recorder suits an image and the user's options. */
#ifndef RECORD_CHOICE_H
#define RECORD_CHOICE_H

#include "record/recorder.h"

const Recorder *choose_recorder(const Image *image, const RecordSettings *settings);

#endif
