/* The two C libraries, and which of them an object was compiled for. */
#ifndef TOOLCHAIN_LIBC_H
#define TOOLCHAIN_LIBC_H

#include <stdbool.h>

#include "support/process.h"

typedef enum {
    LIBC_UNCHOSEN,
    LIBC_SAPC,
    LIBC_STANDARD
} Libc;

/* A local symbol in every object that was compiled with --libc=standard. */
#define STANDARD_OBJECT_MARK "__pcsamp_standard_c"

extern char *libc_option;
extern const GOptionEntry libc_options[];

/* Exits with a usage error if there is none of that name. */
Libc libc_named(const char *name);
/* The standard one is left out of a build that lacks newlib's source. */
bool standard_libc_is_installed(void);

/* Each is the first input of its kind, or NULL. Assembled objects are of no kind. */
typedef struct {
    char *standard;
    char *sapc;  /* not standard, and calls something that the lab's library has */
    char *other; /* not standard, and calls none of that */
} ObjectKinds;

/* Looks at objects, archives, and -l libraries in the -L folders of `options`. */
ObjectKinds object_kinds_find(const Words *inputs, const Words *options);
void object_kinds_clear(ObjectKinds *kinds);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ObjectKinds, object_kinds_clear)

#endif
