#include "exports/flat_symbols.h"

#include "support/messages.h"

static gboolean join;

const GOptionEntry flat_symbol_options[] = {
    {"join", 0, 0, G_OPTION_ARG_NONE, &join,
     "jit-elf, perf-map: join overlapping names with +, instead of keeping the longest-lived", 0},
    G_OPTION_ENTRY_NULL,
};

GArray *flat_symbols(const Profile *profile)
{
    GArray *symbols = generated_symbols(profile, join);

    if (!symbols->len)
        fail("no generated code was live while sampling; announce it with PCsamp_code_load");
    return symbols;
}
