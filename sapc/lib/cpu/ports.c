/* The port instructions, for callers that do not inline them. */
#include "../internal.h"

#define SAPC_PORT_FUNCTION REPLACEABLE
#include <cpu.h>
