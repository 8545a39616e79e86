/* Any console log, with its escapes and encodings, as a histogram. */
#include "report_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    report_log(data, size);
    return 0;
}
