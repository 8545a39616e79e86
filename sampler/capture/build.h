/* Identifies the build by its code, with no help from the linker. */
#ifndef PCSAMP_BUILD_H
#define PCSAMP_BUILD_H

#include "format/capture.h"

/* The program that this sampler is linked into. */
void pcsamp_identify_self(struct pcsamp_build *build);
void pcsamp_identify_range(struct pcsamp_build *build, pcsamp_word start, pcsamp_word end);

#endif
