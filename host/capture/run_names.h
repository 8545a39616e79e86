/* The words for the numbers in a struct pcsamp_run. */
#ifndef CAPTURE_RUN_NAMES_H
#define CAPTURE_RUN_NAMES_H

#include <glib.h>

/* By number, with a NULL after the last. */
extern const char *const clock_names[];

/* NULL if there is no such clock. */
const char *clock_name(guint32 clock);

/* The cause and the cure. The error is one of pcsampler.h's, negated. */
const char *sampler_error_text(guint32 error);

#endif
