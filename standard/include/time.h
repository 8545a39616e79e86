/* What newlib's time.h lacks. */
#ifndef _STANDARD_TIME_H
#define _STANDARD_TIME_H

#include_next <time.h>

/* The unit of times(), which is HZ in sys/param.h. */
#undef CLK_TCK
#define CLK_TCK 60

#if __ISO_C_VISIBLE >= 2011
#define TIME_UTC 1
_BEGIN_STD_C
int timespec_get(struct timespec *, int);
_END_STD_C
#endif

#endif
