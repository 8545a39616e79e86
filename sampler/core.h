/* pcsampler.h with its second half: what the core shares with the files here. */
#define PCSAMP_CORE
#include "pcsampler.h"
