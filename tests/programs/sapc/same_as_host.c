/* Prints the same on the SAPC as on a 64-bit host: what depends on the i386's sizes and calls. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t random_number(void)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return state >> (state >> 58 ^ (state >> 20 & 63));
}

static void divide(void)
{
    uint64_t sum = 0;

    for (int round = 0; round < 20000; round++) {
        uint64_t left = random_number(), right = random_number() | 2;
        int64_t signed_left = (int64_t)(round & 1 ? left : -left);
        int64_t signed_right = (int64_t)(round & 2 ? right : -right);

        sum = sum * 31 + left / right + 3 * (left % right);
        sum = sum * 31 + (uint64_t)(signed_left / signed_right) +
              3 * (uint64_t)(signed_left % signed_right);
    }
    printf("%llu\n", (unsigned long long)sum);
}

static void format(void)
{
    for (int round = 0; round < 20; round++) {
        long long value = (long long)random_number(), back = 0;
        double whole, real = (double)(value % 100000000) / 1024;
        char text[100];

        sprintf(text, "%lld %ld %zx %.3f %hd %Lg", value, (long)(int)value, sizeof text, real,
                (short)value, (long double)real);
        printf("%s|%d", text, sscanf(text, "%lld", &back));
        printf("|%#llx|%g", back, modf(-real, &whole));
        printf("|%.0f\n", whole);
    }
}

/* Far more passes through the heap than it holds, so freed blocks must join and be used again. */
static void use_the_heap(void)
{
    static unsigned char *blocks[32];
    static size_t sizes[32];
    int damaged = 0;

    for (int round = 0; round < 2000; round++) {
        int slot = (int)(random_number() % 31);
        size_t size = 1 + random_number() % 20000;

        if (round % 3 == 0) {
            free(blocks[slot]);
            blocks[slot] = calloc(size, 1);
            damaged += blocks[slot][size / 2] != 0;
        } else {
            blocks[slot] = realloc(blocks[slot], size);
            for (size_t at = 0; at < size && at < sizes[slot]; at += 7)
                damaged += blocks[slot][at] != slot + 1;
        }
        damaged += (uintptr_t)blocks[slot] % 16 != 0;
        memset(blocks[slot], slot + 1, size);
        sizes[slot] = size;
    }
    for (int slot = 0; slot < 32; slot++)
        free(blocks[slot]);

    volatile size_t too_much = SIZE_MAX;

    printf("%d damaged, %d %d %d, %s\n", damaged, !malloc(2500000), !malloc(too_much),
           !calloc(too_much / 2 + 2, 2), strdup("copied"));
}

int main(void)
{
    divide();
    format();
    use_the_heap();
    return 0;
}
