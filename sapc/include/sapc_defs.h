/* What the headers share. All of them are valid C89 and C++. */
#ifndef SAPC_DEFS_H
#define SAPC_DEFS_H

#ifdef __cplusplus
#define SAPC_BEGIN_DECLS extern "C" {
#define SAPC_END_DECLS   }
#else
#define SAPC_BEGIN_DECLS
#define SAPC_END_DECLS
#endif

/* For the standard names that have other types here. Goes between a diagnostic push and pop. */
#ifdef __clang__
#define SAPC_ALLOW_ODD_BUILTIN                                                                     \
    _Pragma("GCC diagnostic ignored \"-Wincompatible-library-redeclaration\"")
#else
#define SAPC_ALLOW_ODD_BUILTIN _Pragma("GCC diagnostic ignored \"-Wbuiltin-declaration-mismatch\"")
#endif

#endif
