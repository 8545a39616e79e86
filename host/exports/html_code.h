/* The page's functions, files, lines, instructions and locations. */
#ifndef EXPORTS_HTML_CODE_H
#define EXPORTS_HTML_CODE_H

#include <stdio.h>

#include "profile/profile.h"

/* `edited` is the set of files that were changed after the build. */
void html_write_code(const Profile *profile, GHashTable *edited, FILE *stream);

#endif
