/* newlib declares the clocks of POSIX only for a system that says it has them. */
#include_next <sys/features.h>

#define _POSIX_TIMERS          200809L
#define _POSIX_MONOTONIC_CLOCK 200809L
#define _POSIX_CPUTIME         200809L
#define _POSIX_THREAD_CPUTIME  200809L
#define _CLOCKS_PER_SEC_       1000000
