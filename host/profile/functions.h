/* The profile's functions: which sightings are of one function, and a name for each that no other
 * has. */
#ifndef PROFILE_FUNCTIONS_H
#define PROFILE_FUNCTIONS_H

#include "profile/profile.h"
#include "program/debug_info.h"

typedef struct Functions Functions;

Functions *functions_new(Profile *profile);
/* Makes the names unique, shortens the paths, and frees the table. */
void functions_finish(Functions *functions);

const Function *function_of_symbol(Functions *functions, const Module *module, const Symbol *symbol,
                                   SourceLine definition);
const Function *function_inlined(Functions *functions, const Module *module,
                                 const SourceFrame *frame);
/* One that has nothing but its name; `why` is for FUNCTION_UNKNOWN. */
const Function *function_named(Functions *functions, FunctionKind kind, const char *name,
                               const char *why);

/* For the caller to free. */
char *readable_name(const Program *program, const char *symbol);

#endif
