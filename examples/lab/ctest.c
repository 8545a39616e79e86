/* A first C program: `make`, then `pcsamp run ctest.lnx`. */
#include <stdio.h>

int main(void)
{
    char name[40];

    printf("The console is %s. What is your name? ", devname(CONSOLE));
    if (scanf("%39s", name) == 1)
        printf("Hello, %s.\n", name);
    return 0;
}
