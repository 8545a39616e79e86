/* All that a capture is made from, where `pcsamp pull` can find it too. */
#ifndef PCSAMP_IMAGE_H
#define PCSAMP_IMAGE_H

#include "format/capture.h"

extern struct pcsamp_image pcsamp_image;

#endif
