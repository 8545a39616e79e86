/* The names and source lines that DWARF's entries give. */
#ifndef PROGRAM_DWARF_ENTRIES_H
#define PROGRAM_DWARF_ENTRIES_H

#include <elfutils/libdw.h>

#include "program/debug_info.h"

/* Owns the texts that had to be put together, by what libdw has for each. */
typedef struct {
    GHashTable *paths, *names;
} EntryTexts;

EntryTexts entry_texts_new(void);
void entry_texts_clear(EntryTexts *texts);

/* With the folder that the unit was compiled in. Keeps NULL. */
const char *whole_path(EntryTexts *texts, Dwarf_Die *unit, const char *file);

SourceLine entry_definition(EntryTexts *texts, Dwarf_Die *function);
SourceLine entry_call_site(EntryTexts *texts, Dwarf_Die *inlined);

/* The mangled name if there is one, and otherwise the bare one. */
const char *entry_name(Dwarf_Die *function);
/* Likewise, but a bare C++ name gets its namespaces and classes. */
const char *entry_full_name(EntryTexts *texts, Dwarf_Die *function);
/* The entry that a function's inlined and compiled copies all refer to. */
Dwarf_Die declaration_of(Dwarf_Die die);

#endif
