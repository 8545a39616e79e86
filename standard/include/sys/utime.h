/* What newlib's sys/utime.h leaves to the system. */
#include <sys/types.h>

#include_next <sys/utime.h>

_BEGIN_STD_C
int utime(const char *, const struct utimbuf *);
_END_STD_C
