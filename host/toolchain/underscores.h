/* Assembly of the a.out era calls C's f `_f`. Nothing in a file says which era it is from, so each
 * name is judged by what the rest of the program calls it. */
#ifndef TOOLCHAIN_UNDERSCORES_H
#define TOOLCHAIN_UNDERSCORES_H

#include "support/process.h"

/* Replaces each assembled object that has such names by a copy in the workspace without them. */
void underscores_remove(Words *objects);

#endif
