/* Spends its time in the library. With OWN_CALLS, it samples just that part. */
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef OWN_CALLS
#include <pcsampler.h>
#endif

static char text[2000], copy[2000];
static volatile double sum;
static jmp_buf escape;

static void copy_strings(void)
{
    memset(text, 'x', sizeof text - 1);
    memcpy(copy, text, strlen(text) + 1);
}

static void calculate(int round)
{
    sum += sin(round);
    snprintf(copy, sizeof copy, "%g", sum);
}

static void jump(void)
{
    if (!setjmp(escape))
        longjmp(escape, 1);
}

int main(void)
{
#ifdef OWN_CALLS
    PCsamp_on();
#endif
    for (int round = 0; round < 2000; round++) {
        copy_strings();
        calculate(round);
        for (int i = 0; i < 50; i++)
            jump();
    }
#ifdef OWN_CALLS
    PCsamp_off();
    PCsamp_histogram();
#endif
    return 0;
}
