/* An address in the target, whatever its architecture. */
#ifndef SUPPORT_ADDRESS_H
#define SUPPORT_ADDRESS_H

#include <glib.h>

typedef guint64 Address;

/* For printf: "0x%08" ADDRESS_HEX. */
#define ADDRESS_HEX G_GINT64_MODIFIER "x"

#endif
