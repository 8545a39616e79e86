/* What the library's members share, and programs do not see. */
#ifndef SAPC_INTERNAL_H
#define SAPC_INTERNAL_H

#include <stdbool.h>

/* For functions that share an archive member, so that a program can still define any one. */
#define REPLACEABLE __attribute__((weak))

/* Four bytes of any object, at any address. */
typedef unsigned __attribute__((may_alias, aligned(1))) AnyWord;

/* Called by start-up code, and declared there by programs that bring their own. */
void clr_bss(void);
void init_devio(void);

static inline bool is_space(int ch)
{
    return ch == ' ' || (ch >= '\t' && ch <= '\r');
}

enum {
    LARGEST_BASE = 36
};

/* LARGEST_BASE if ch is no digit in any base. */
static inline unsigned digit_value(int ch)
{
    if (ch >= '0' && ch <= '9')
        return (unsigned)(ch - '0');
    if (ch >= 'a' && ch <= 'z')
        return (unsigned)(ch - 'a' + 10);
    if (ch >= 'A' && ch <= 'Z')
        return (unsigned)(ch - 'A' + 10);
    return LARGEST_BASE;
}

#endif
