/* The tables of `pcsamp report --by`. A file enters its own with REGISTER_VIEW. */
#ifndef VIEWS_VIEW_H
#define VIEWS_VIEW_H

#include "profile/profile.h"
#include "views/table.h"

typedef struct {
    const char *name;
    Table *(*build)(const Profile *profile);
} View;

void view_register(const View *view);

#define REGISTER_VIEW(view_name, build_function)                                                   \
    __attribute__((constructor)) static void register_##build_function(void)                       \
    {                                                                                              \
        static const View view = {view_name, build_function};                                      \
        view_register(&view);                                                                      \
    }

/* NULL if there is none. */
const View *view_named(const char *name);
/* "address|cpu|...", for the caller to free. */
char *view_names(void);

#endif
