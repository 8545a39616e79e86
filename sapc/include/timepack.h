/* The stopwatch of the timing exercise. The student writes it, as timepack_sapc.c. */
#ifndef TIMEPACK_H
#define TIMEPACK_H

#include "sapc_defs.h"

#define PROTOTYPE

#define T_OK        0
#define T_RUNNING   (-2)
#define T_STOPPED   (-3)
#define T_DONT_KNOW (-4)

SAPC_BEGIN_DECLS
void inittimer(void);
void shutdowntimer(void);
void querytimer(int *precision, int *running);
int starttimer(void);
int stoptimer(int *usecs);
SAPC_END_DECLS

#endif
