/* Linux perf's map of generated code: a start, a size and a name on each line. */
#include "exports/export.h"
#include "exports/flat_symbols.h"

static void write_perf_map(const Profile *profile, FILE *stream)
{
    g_autoptr(GArray) symbols = flat_symbols(profile);

    for (guint i = 0; i < symbols->len; i++) {
        const GeneratedSymbol *symbol = &g_array_index(symbols, GeneratedSymbol, i);
        fprintf(stream, "%x %x %s\n", symbol->start, symbol->size, symbol->name);
    }
}

REGISTER_EXPORT(.name = "perf-map", .suffix = ".map", .options = flat_symbol_options,
                .write = write_perf_map)
