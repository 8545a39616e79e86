/* The one mathematical function that the lab has. */
#ifndef _MATH_H
#define _MATH_H

#include "sapc_defs.h"

SAPC_BEGIN_DECLS
double modf(double value, double *whole);
SAPC_END_DECLS

#endif
