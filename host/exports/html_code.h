/* The page's functions, files, lines, instructions and locations. */
#ifndef EXPORTS_HTML_CODE_H
#define EXPORTS_HTML_CODE_H

#include <stdio.h>

#include "profile/profile.h"

void html_write_code(const Profile *profile, FILE *stream);

#endif
