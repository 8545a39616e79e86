/* Source lines and inlined functions, from DWARF or from stabs. */
#ifndef PROGRAM_DEBUG_INFO_H
#define PROGRAM_DEBUG_INFO_H

#include "program/program.h"

/* A file is NULL, and a line 0, where it is not known. */
typedef struct {
    const char *file;
    guint line;
} SourceLine;

typedef struct {
    const char *inlined_name; /* mangled if it can be; NULL for the symbol itself */
    SourceLine definition;
    SourceLine position;
} SourceFrame;

typedef struct DebugInfo DebugInfo;

/* NULL if the file has no DWARF. */
DebugInfo *debug_info_new(struct Elf *elf);
/* The widest address that a unit has, in bits. */
guint debug_info_address_bits(const DebugInfo *info);
/* Finds an address of code whose low 32 bits lie in the section. */
bool debug_info_find_wide_address(const DebugInfo *info, const Section *section, Address *address);
void debug_info_free(DebugInfo *info);

/* Sets `frames`, an array of SourceFrame, to the functions that an address in the symbol lies in:
 * the innermost first, and last the symbol itself. */
void program_source_frames(const Program *program, const Symbol *symbol, Address address,
                           GArray *frames);

#endif
