/* Searches the eight queens under each scheme of windows, and writes a capture of each.
 * `make example-queens` compares what their remaps cost. */
#include <pcsampler.h>
#include <stdio.h>

#include "memory.h"
#include "search.h"

enum {
    SOLUTIONS = 92
};

static const char *const scheme_names[SCHEMES] = {
    [ONE_SHARED_WINDOW] = "one shared window",
    [THREE_FOR_EACH_ANCESTOR] = "three for each ancestor",
    [ONE_FOR_EACH_WORKER] = "one for each worker",
};

int main(void)
{
    int all_right = 1;

    for (Scheme scheme = 0; scheme < SCHEMES; scheme++) {
        memory_start(scheme);
        PCsamp_reset();
        PCsamp_on();
        unsigned solutions = search();
        PCsamp_off();
        PCsamp_dump();
        printf("%s: %u solutions\n", scheme_names[scheme], solutions);
        all_right &= solutions == SOLUTIONS;
    }
    return !all_right;
}
