/* Sends one character to a terminal. */
#include <sysapi.h>

int putc(int dev, char ch)
{
    if (ch == '\n')
        rawputc(dev, '\r');
    return ch ? rawputc(dev, ch) : 0;
}
