/* Unformatted output. None calls another, since a program may have its own. */
#include "../internal.h"
#include <stdio.h>

static int put_character(int ch, int dev)
{
    return putc(dev, (char)ch) < 0 ? EOF : (unsigned char)ch;
}

static int put_string(const char *text, int dev)
{
    while (*text)
        if (put_character(*text++, dev) == EOF)
            return EOF;
    return 0;
}

REPLACEABLE int fputc(int ch, int dev)
{
    return put_character(ch, dev);
}

REPLACEABLE int putchar(int ch)
{
    return put_character(ch, CONSOLE);
}

REPLACEABLE int fputs(const char *text, int dev)
{
    return put_string(text, dev);
}

REPLACEABLE int puts(const char *text)
{
    put_string(text, CONSOLE);
    return put_string("\n", CONSOLE);
}
