/* One capture's history of generated code and remaps. Only the model's own files look inside. */
#ifndef PROFILE_CODE_HISTORY_H
#define PROFILE_CODE_HISTORY_H

#include "codemap/code_map.h"

typedef struct {
    CodeMap *map;
    GHashTable *tasks; /* its label numbers to Label */
} CodeHistory;

#endif
