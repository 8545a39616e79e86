/* Without -ffreestanding, gcc's own stdint.h would go on to the host's C library. */
#ifdef __clang__
#pragma clang system_header
#include_next <stdint.h>
#else
#include <stdint-gcc.h>
#endif
