/* Where POSIX programs look for bzero. */
#include "string.h"
