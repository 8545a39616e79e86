/* One overlay calls another through a manager, so its return address lies in the other's code. */
#include <pcsampler.h>
#include <string.h>

extern char overlay_window[], __load_start_red[], __load_stop_red[], __load_start_blue[],
    __load_stop_blue[];

static void copy_in(const char *start, const char *stop)
{
    PCsamp_remap_begin();
    memcpy(overlay_window, start, (unsigned)(stop - start));
    PCsamp_remap_end(overlay_window, (unsigned)(stop - start), start);
}

__attribute__((section(".blue"))) static void blue(void)
{
    for (volatile unsigned left = 1000000; left; left--)
        continue;
}

static void manager(void)
{
    copy_in(__load_start_blue, __load_stop_blue);
    blue();
    copy_in(__load_start_red, __load_stop_red);
}

__attribute__((section(".red"))) static void red(void)
{
    manager();
}

int main(void)
{
    copy_in(__load_start_red, __load_stop_red);
    red();
    return 0;
}
