/* One loop, for so few turns that all are timed, and for a thousand times as many. */
#define DISTINCT __attribute__((noipa, optimize("no-optimize-sibling-calls"))) static void

/* The jumps hide a part of the divisions' time. */
DISTINCT loop(unsigned turns)
{
    for (unsigned turn = 0; turn < turns; turn++)
        __asm__ volatile("mov $7, %%eax; .rept 8; xor %%edx, %%edx; div %%eax; .endr;"
                         ".rept 40; .skip 7, 0x90; jmp 1f; 1:; .endr"
                         :
                         :
                         : "eax", "edx");
}

DISTINCT few(void)
{
    loop(64);
}

DISTINCT many(void)
{
    loop(64000);
}

int main(void)
{
    many(), few();
    return 0;
}
