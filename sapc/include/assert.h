/* A failed assertion prints its place and aborts. No guard: NDEBUG may differ at each #include. */
#include "sapc_defs.h"

SAPC_BEGIN_DECLS
void _sapc_assert_failed(const char *claim, const char *file, int line)
    __attribute__((__noreturn__));
SAPC_END_DECLS

#undef assert
#ifdef NDEBUG
#define assert(claim) ((void)0)
#else
#define assert(claim) ((claim) ? (void)0 : _sapc_assert_failed(#claim, __FILE__, __LINE__))
#endif

#if defined __STDC_VERSION__ && __STDC_VERSION__ >= 201112L
#define static_assert _Static_assert
#endif
