/* Any text as the output of nm. */
#include "look_up_symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    look_up_symbols("\n", data, size);
    return 0;
}
