/* Whether a capture was taken from this build of a program. */
#ifndef PROGRAM_IDENTITY_H
#define PROGRAM_IDENTITY_H

#include "format.h"
#include "program/program.h"

#define BUILD_ANCHOR "pcsamp_tick"

typedef enum {
    BUILD_SAME,
    BUILD_DIFFERENT,
    BUILD_DOUBTFUL, /* it differs only at an edge, where other memory is checked with it */
    BUILD_UNKNOWN   /* the file fixes nothing that the capture describes */
} BuildMatch;

/* `offset` is what was added to the program's addresses when it ran. */
BuildMatch program_match_build(const Program *program, guint32 offset,
                               const struct pcsamp_build *build);
/* What a sampler outside the program would say of its code. */
struct pcsamp_build program_describe_build(const Program *program);

#endif
