/* The processes. They reach the kernel through `int $0x80` alone. */
#include "calls.h"

static void call_kernel(int call, unsigned argument)
{
    __asm__ volatile("int $0x80" : : "a"(call), "b"(argument) : "memory");
}

static void say(const char *word, unsigned times)
{
    for (unsigned said = 0; said < times; said++) {
        call_kernel(CALL_WRITE, (unsigned)word);
        call_kernel(CALL_YIELD, 0);
    }
    call_kernel(CALL_EXIT, times);
}

void ping(void)
{
    say("ping", 3);
}

void pong(void)
{
    say("pong", 2);
}
