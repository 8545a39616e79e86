#include "record/state.h"

struct pcsamp_state pcsamp_state;
