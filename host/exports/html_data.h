/* The profile as the JSON that the page reads. page/profile.js describes it. */
#ifndef EXPORTS_HTML_DATA_H
#define EXPORTS_HTML_DATA_H

#include <stdio.h>

#include "profile/profile.h"

void html_write_data(const Profile *profile, FILE *stream);

#endif
