/* At -O2, gcc clones `scale`, splits `guarded` and `walk`, and moves a branch of `rare` away. */
#include "work.h"

volatile int sink, few = 3, many = 3000;

static CALLED void scale(int count, int factor)
{
    for (volatile int i = 0; i < count; i++)
        sink = factor;
}

__attribute__((cold, noinline)) void complain(void)
{
    sink++;
}

CALLED int rare(int count)
{
    if (count > 100) {
        complain();
        WORK(300000);
    }
    return count;
}

#define LONG_BODY                                                                                  \
    WORK(20001);                                                                                   \
    WORK(20002);                                                                                   \
    WORK(20003);                                                                                   \
    WORK(20004);                                                                                   \
    WORK(20005)

int guarded(int count)
{
    if (__builtin_expect(count < 5, 1))
        return 0;
    LONG_BODY;
    return 1;
}

int (*volatile call_guarded)(int) = guarded;

/* Its part is inlined into it again. */
static int rejoined(int count)
{
    if (__builtin_expect(count < 5, 1))
        return 0;
    LONG_BODY;
    return 2;
}

int (*volatile call_rejoined)(int) = rejoined;

void walk(int depth)
{
    if (__builtin_expect(depth == 0, 1))
        return;
    walk(depth - 1);
    LONG_BODY;
}

int main(void)
{
    scale(100 * many, 3);
    scale(few, 3);
    sink = rare(many) + guarded(many) + guarded(few) + call_guarded(many) + call_rejoined(many);
    walk(few);
    return 0;
}
