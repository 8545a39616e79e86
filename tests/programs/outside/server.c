/* The kernel's side of paths.h. Interrupts are on where the kernel allows it. */
#include "paths.h"

#define SERVER(name)                                                                               \
    FUNCTION static void name(void)                                                                \
    {                                                                                              \
        SPIN(500);                                                                                 \
    }
EACH_PATH(SERVER, serve_)

FUNCTION void serve(long number)
{
    static void (*const servers[])(void) = {EACH_PATH(LISTED, serve_)};

    servers[number - REQUEST_SERVE]();
}

#ifdef __x86_64__
void __real_system_call(long number);

void __wrap_system_call(long number)
{
    if (number >= REQUEST_SERVE)
        serve(number);
    else
        __real_system_call(number);
}
#endif
