/* Writes the source lines of generated code as DWARF 3, which no library here can do. */
#ifndef EXPORTS_DWARF_LINES_H
#define EXPORTS_DWARF_LINES_H

#include "profile/generated_symbols.h"

typedef struct {
    GString *abbrev, *info, *line; /* the sections of those names */
} DebugSections;

/* Adds a compilation unit for a run of symbols, unless none of them has lines. */
void dwarf_add_unit(const DebugSections *sections, const GeneratedSymbol *symbols, guint count);

#endif
