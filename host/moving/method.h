/* One load of generated code, as far as its packets have arrived. */
#ifndef MOVING_METHOD_H
#define MOVING_METHOD_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint32 offset, line;
    const char *file;
} MethodLine;

/* Its texts are the target's own bytes: make them printable before showing them. */
typedef struct {
    guint32 number; /* of its load among the events */
    guint32 start, size;
    const char *name;    /* NULL if it did not arrive; such a method is never an Occupant */
    const guint8 *bytes; /* NULL unless all arrived */
    GArray *lines;       /* of MethodLine, by offset; or NULL */

    /* In epochs; each is G_MAXUINT32 if it never came. */
    guint32 whole_until; /* it was unloaded, or a part was overwritten */
    guint32 live_until;  /* nothing was left of it */
    bool loaded_while_sampling;
} Method;

/* The line that the address belongs to, or NULL. */
const MethodLine *method_line_at(const Method *method, guint32 address);

#endif
