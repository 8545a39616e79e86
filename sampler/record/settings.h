/* A configuration's defaults. The session may be null. */
#ifndef PCSAMP_SETTINGS_H
#define PCSAMP_SETTINGS_H

#include "core.h"

void pcsamp_fill_in(PCsamp_config *config, const struct pcsamp_session *session);

#endif
