#include "profile/unit.h"

const Unit unit_samples = {"samples", "Samples", false};
const Unit unit_instructions = {"instructions", "Instructions", true};
