/* A profile's generated code, as the jit-elf and perf-map exports take it. */
#ifndef EXPORTS_FLAT_SYMBOLS_H
#define EXPORTS_FLAT_SYMBOLS_H

#include "profile/generated_symbols.h"

/* For REGISTER_EXPORT: they choose how overlaps are flattened. */
extern const GOptionEntry flat_symbol_options[];

/* Of GeneratedSymbol, by address. Fails if no method was live while sampling. */
GArray *flat_symbols(const Profile *profile);

#endif
