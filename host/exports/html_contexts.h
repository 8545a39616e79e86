/* What the page's filters test: each stack's task, programs, mode, mark and CPU. */
#ifndef EXPORTS_HTML_CONTEXTS_H
#define EXPORTS_HTML_CONTEXTS_H

#include <stdio.h>

#include "profile/profile.h"

/* Writes them and their labels. Returns each stack's context, for the caller to free. */
guint *html_write_contexts(const Profile *profile, FILE *stream);

#endif
