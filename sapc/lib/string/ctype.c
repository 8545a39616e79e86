/* Classes of ASCII characters. Any other value is in no class. */
#include "../internal.h"
#include <ctype.h>

static bool is_between(int ch, int first, int last)
{
    return ch >= first && ch <= last;
}

static bool is_letter(int ch)
{
    return is_between(ch, 'a', 'z') || is_between(ch, 'A', 'Z');
}

REPLACEABLE int isalnum(int ch)
{
    return digit_value(ch) < LARGEST_BASE;
}

REPLACEABLE int isalpha(int ch)
{
    return is_letter(ch);
}

REPLACEABLE int isascii(int ch)
{
    return is_between(ch, 0, 0x7f);
}

REPLACEABLE int isblank(int ch)
{
    return ch == ' ' || ch == '\t';
}

REPLACEABLE int iscntrl(int ch)
{
    return is_between(ch, 0, 0x1f) || ch == 0x7f;
}

REPLACEABLE int isdigit(int ch)
{
    return digit_value(ch) < 10;
}

REPLACEABLE int isgraph(int ch)
{
    return is_between(ch, '!', '~');
}

REPLACEABLE int islower(int ch)
{
    return is_between(ch, 'a', 'z');
}

REPLACEABLE int isprint(int ch)
{
    return is_between(ch, ' ', '~');
}

REPLACEABLE int ispunct(int ch)
{
    return is_between(ch, '!', '~') && digit_value(ch) == LARGEST_BASE;
}

REPLACEABLE int isspace(int ch)
{
    return is_space(ch);
}

REPLACEABLE int isupper(int ch)
{
    return is_between(ch, 'A', 'Z');
}

REPLACEABLE int isxdigit(int ch)
{
    return digit_value(ch) < 16;
}

REPLACEABLE int toascii(int ch)
{
    return ch & 0x7f;
}

REPLACEABLE int tolower(int ch)
{
    return is_between(ch, 'A', 'Z') ? ch - 'A' + 'a' : ch;
}

REPLACEABLE int toupper(int ch)
{
    return is_between(ch, 'a', 'z') ? ch - 'a' + 'A' : ch;
}
