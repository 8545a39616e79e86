/* Any bytes after the magic number of an a.out file. */
#include "look_up_symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    look_up_symbols("\a\001", data, size);
    return 0;
}
