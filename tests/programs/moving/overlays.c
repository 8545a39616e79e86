/* One address runs four functions in turn: two overlays, a copy, and a page that is mapped in.
 * They take 10%, 20%, 30% and 40% of the time. */
#include <mmu.h>
#include <pcsampler.h>
#include <string.h>

enum {
    ROUNDS = 20,
    TENTH = 60000,
    COPY_BYTES = 64,
    PAGE_TABLE = 0x52000,
    PAGE_PRESENT_WRITABLE = 3
};

extern char overlay_window[], __load_start_red[], __load_stop_red[], __load_start_blue[],
    __load_stop_blue[];

#define SPIN(count)                                                                                \
    for (unsigned left = (count); left; left--)                                                    \
    __asm__ volatile("")

__attribute__((noinline, section(".red"))) static void red(void)
{
    SPIN(TENTH); /* red's line */
}

__attribute__((noinline, section(".blue"))) static void blue(void)
{
    SPIN(2 * TENTH); /* blue's line */
}

__attribute__((noinline)) static void copied(void)
{
    SPIN(3 * TENTH); /* copied's line */
}

__attribute__((noinline, aligned(PAGESIZE))) static void paged(void)
{
    SPIN(4 * TENTH); /* paged's line */
}

static void copy_in(const void *source, unsigned size)
{
    PCsamp_remap_begin();
    memcpy(overlay_window, source, size);
    PCsamp_remap_end(overlay_window, size, source);
}

static void map_in(const void *page, const void *source)
{
    PCsamp_remap_begin();
    ((unsigned *)PAGE_TABLE)[(unsigned)overlay_window / PAGESIZE] =
        (unsigned)page | PAGE_PRESENT_WRITABLE;
    __asm__ volatile("invlpg %0" : : "m"(*overlay_window) : "memory");
    PCsamp_remap_end(overlay_window, PAGESIZE, source);
}

int main(void)
{
    void (*volatile run_window)(void) = (void (*)(void))(unsigned)overlay_window;

    for (int round = 0; round < ROUNDS; round++) {
        copy_in(__load_start_red, (unsigned)(__load_stop_red - __load_start_red));
        red();
        copy_in(__load_start_blue, (unsigned)(__load_stop_blue - __load_start_blue));
        blue();
        copy_in((void *)(unsigned)copied, COPY_BYTES);
        run_window();
        map_in((void *)(unsigned)paged, (void *)(unsigned)paged);
        run_window();
        map_in(overlay_window, 0);
    }
    return 0;
}
