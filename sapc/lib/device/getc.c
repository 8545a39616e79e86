/* Waits for one character from a terminal. */
#include <stdio.h>

int getc(int dev)
{
    int ch;

    while ((ch = rawgetc(dev)) == ESCAPE_TO_TUTOR)
        breakpoint();
    if (ch < 0 || ch == EOFCHAR)
        return EOF;
    if (ch == '\r')
        ch = '\n';
    if (dev == CONSOLE)
        putc(dev, (char)ch);
    return ch;
}
