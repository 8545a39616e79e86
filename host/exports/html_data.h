/* The profile as the HTML page reads it. page/profile.js describes the fields. */
#ifndef EXPORTS_HTML_DATA_H
#define EXPORTS_HTML_DATA_H

#include <stdio.h>

#include "profile/profile.h"

/* JSON with no '<' in it, so that no name can end the script element around it. */
void html_write_data(const Profile *profile, FILE *stream);

#endif
