/* Loads of generated code: what PCsamp_code_load and opagent.h's calls share. */
#ifndef PCSAMP_CODE_H
#define PCSAMP_CODE_H

#include "format/capture.h"

/* Takes the load's start and size, and sets its number: 0 if even its name found no room.
 * `bytes` points to the address of the code's bytes, which can be 0, or is null if there are none.
 * Returns 0 or a negative error. */
int pcsamp_code_load(struct pcsamp_code_event *load, const char *name, const pcsamp_word *bytes);

/* Counts a call that found the table full, and returns its error. */
int pcsamp_code_refuse(void);
/* Counts a table of lines that belongs to no load. */
void pcsamp_code_count_stray_lines(void);

#endif
