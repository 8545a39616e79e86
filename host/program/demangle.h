/* C++ names as their authors wrote them. */
#ifndef PROGRAM_DEMANGLE_H
#define PROGRAM_DEMANGLE_H

/* For the caller to free. A name that is not mangled comes back as it is. */
char *demangle(const char *name);

#endif
