/* Unformatted input. None calls another, since a program may have its own. */
#include "../internal.h"
#include <stdio.h>

REPLACEABLE int fgetc(int dev)
{
    return getc(dev);
}

REPLACEABLE int getchar(void)
{
    return getc(CONSOLE);
}

REPLACEABLE char *fgets(char *line, int size, int dev)
{
    int length = 0, ch = 0;

    while (length < size - 1 && ch != '\n' && (ch = getc(dev)) != EOF)
        line[length++] = (char)ch;
    if (size < 1 || (ch == EOF && length == 0))
        return NULL;
    line[length] = '\0';
    return line;
}

REPLACEABLE char *gets(char *line)
{
    int length = 0, ch;

    while ((ch = getc(CONSOLE)) != EOF && ch != '\n')
        line[length++] = (char)ch;
    if (ch == EOF && length == 0)
        return NULL;
    line[length] = '\0';
    return line;
}
