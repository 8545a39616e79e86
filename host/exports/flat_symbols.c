#include "exports/flat_symbols.h"

#include "codemap/code_map.h"
#include "support/messages.h"

static gboolean join;

const GOptionEntry flat_symbol_options[] = {
    {"join", 0, 0, G_OPTION_ARG_NONE, &join,
     "jit-elf, perf-map: join overlapping names with +, instead of keeping the longest-lived", 0},
    G_OPTION_ENTRY_NULL,
};

GArray *flat_symbols(const Profile *profile)
{
    g_autoptr(GArray) lifetimes = g_array_new(FALSE, FALSE, sizeof(Lifetime));
    guint64 samples = 0;

    for (guint i = 0; i < profile->histories->len; i++) {
        const CodeMap *map = g_array_index(profile->histories, CodeHistory, i).map;
        samples = generated_lifetimes(map->generated, samples, lifetimes);
    }
    if (!lifetimes->len)
        fail("no generated code was live while sampling; announce it with PCsamp_code_load");
    return join ? flatten_by_joining(lifetimes) : flatten_by_lifetime(lifetimes);
}
