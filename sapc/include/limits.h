/* The compiler's own limits.h, told not to go on to the host's C library. */
#pragma GCC system_header
#define _LIBC_LIMITS_H_
#include_next <limits.h>
