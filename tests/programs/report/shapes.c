/* Code for made-up samples to fall in. It is linked, and never run. */
volatile unsigned sink;

void other_entry(void);
void alpha(void);
void beta(void);
void with_inlined(void);
int main(void);

#ifndef STEP
#define STEP 3
#endif

__attribute__((noinline)) static void helper(void)
{
    sink += 1;
}

static inline __attribute__((always_inline)) void inlined(void)
{
    __asm__ volatile("in_inlined: nop"); /* INLINED LINE */
}

__attribute__((noinline)) void with_inlined(void)
{
    inlined(); /* CALLING LINE */
    sink += 2;
}

__attribute__((noinline)) void alpha(void)
{
    __asm__ volatile("in_alpha: nop"); /* ALPHA LINE */
    sink += STEP;
}

__attribute__((noinline)) void beta(void)
{
    sink *= 5;
}

int main(void)
{
    helper();
    alpha();
    beta();
    with_inlined();
    other_entry();
    return 0;
}
