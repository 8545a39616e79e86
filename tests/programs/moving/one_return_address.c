/* Four callers take turns at one address: two as generated code, and two in a window. */
#include <pcsampler.h>
#include <string.h>

typedef void Caller(void (*callee)(void));

static unsigned char slot[64];

static void spin(void)
{
    for (volatile unsigned turn = 0; turn < 200000; turn++)
        ;
}

static void red(void (*callee)(void))
{
    callee();
}

static void blue(void (*callee)(void))
{
    callee();
}

static void run_as_method(const char *name)
{
    memcpy(slot, red, sizeof slot);
    PCsamp_code_load(name, slot, sizeof slot);
    ((Caller *)slot)(spin);
    PCsamp_code_unload(slot);
}

static void run_in_window(Caller *source)
{
    PCsamp_remap_begin();
    memcpy(slot, source, sizeof slot);
    PCsamp_remap_end(slot, sizeof slot, source);
    ((Caller *)slot)(spin);
}

int main(void)
{
    PCsamp_on();
    run_as_method("first");
    run_as_method("second");
    run_in_window(red);
    run_in_window(blue);
    PCsamp_off();
    return 0;
}
