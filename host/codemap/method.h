/* One load of generated code, as far as its packets have arrived. */
#ifndef CODEMAP_METHOD_H
#define CODEMAP_METHOD_H

#include "capture/packet.h"

#define NEVER G_MAXUINT32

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
    bool loaded_while_sampling;

    /* Epochs, or NEVER. */
    guint32 whole_until; /* it was unloaded, or a part was overwritten */
    guint32 live_until;  /* nothing was left of it */

    guint pieces; /* how many of its parts are visible, at this point of a replay */
    GByteArray *bytes_so_far;
    GArray *lines_so_far;
} Method;

Method *method_new(guint32 number, guint32 start, guint32 size);
void method_free(Method *method);

/* Each takes the rest of its packet. Bytes and lines count once all of their packets have come. */
void method_add_bytes(Method *method, Packet *packet);
void method_add_lines(Method *method, Packet *packet, GStringChunk *strings);

/* The line that the address belongs to, or NULL. */
const MethodLine *method_line_at(const Method *method, guint32 address);

#endif
