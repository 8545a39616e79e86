/* An old name for device I/O. */
#include "stdio.h"
