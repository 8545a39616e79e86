/* The target-side files that come with pcsamp. build/ is laid out like an installation. */
#ifndef SUPPORT_INSTALLED_H
#define SUPPORT_INSTALLED_H

/* The absolute path of lib/pcsampler/NAME, beside the bin/ that holds this program. */
char *installed_path(const char *name);

#endif
