/* What the headers share. All of them are valid C89 and C++. */
#ifndef SAPC_DEFS_H
#define SAPC_DEFS_H

/* SAPC_LAB_NAMES hides the declarations that the lab's headers lacked. pcsamp's compilers define it
 * for a file that compiles no other way: one that has its own `void puts(char *)`, say. */

/* Some standard names have other types here, fprintf for one, and that needs no warning. */
#define SAPC_PRAGMA(text) _Pragma(#text)
#ifdef __clang__
#define SAPC_ALLOW_ODD_TYPES                                                                       \
    SAPC_PRAGMA(GCC diagnostic ignored "-Wincompatible-library-redeclaration")                     \
    SAPC_PRAGMA(GCC diagnostic ignored "-Wbuiltin-requires-header")
#else
#define SAPC_ALLOW_ODD_TYPES SAPC_PRAGMA(GCC diagnostic ignored "-Wbuiltin-declaration-mismatch")
#endif

#ifdef __cplusplus
#define SAPC_BEGIN_DECLS                                                                           \
    SAPC_PRAGMA(GCC diagnostic push) SAPC_ALLOW_ODD_TYPES extern "C"                               \
    {
#define SAPC_END_DECLS                                                                             \
    }                                                                                              \
    SAPC_PRAGMA(GCC diagnostic pop)
#else
#define SAPC_BEGIN_DECLS SAPC_PRAGMA(GCC diagnostic push) SAPC_ALLOW_ODD_TYPES
#define SAPC_END_DECLS   SAPC_PRAGMA(GCC diagnostic pop)
#endif

#endif
