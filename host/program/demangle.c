#include "program/demangle.h"

#include <glib.h>
#include <stdlib.h>

/* From libstdc++, whose header is for C++ only. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

char *demangle(const char *name)
{
    /* A clone's suffix, such as ".cold" or ".part.0", is kept as it is on a C name. */
    gsize length = strcspn(name, ".");
    g_autofree char *base = g_strndup(name, length);
    char *readable = g_str_has_prefix(name, "_Z") ? __cxa_demangle(base, NULL, NULL, NULL) : NULL;
    char *whole = g_strconcat(readable ? readable : base, name + length, NULL);

    free(readable);
    return whole;
}
