/* Device I/O, watched through a driver of the program's own. */
#include <assert.h>
#include <cpu.h>
#include <params.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysapi.h>

enum {
    SPY = 5,
    ABSENT = 6,
    INTERRUPTS_ON = 0x200
};

static_assert(sizeof(Sys_Device) == 44 && sizeof(SysAPI2) == 92, "as in the lab's binaries");

void clr_bss(void);

static char seen[100];
static size_t seen_count;
static unsigned eflags_seen;

static int spy_putc(int dev, char ch)
{
    assert(dev == SPY);
    seen[seen_count++] = ch;
    eflags_seen = get_eflags();
    return 1;
}

static int saw(const char *text, size_t count)
{
    int same = seen_count == count && memcmp(seen, text, count) == 0;

    seen_count = 0;
    return same;
}

#define SAW(text) saw(text, sizeof(text) - 1)

static void check_output(void)
{
    assert(putc(SPY, '\n') == 0 && putc(SPY, '\0') == 0 && SAW("\r\n"));
    assert(rawputc(SPY, '\n') == 0 && rawputc(SPY, '\0') == 0 && SAW("\n\0"));
    assert(fprintf(SPY, "%03d\n", 7) == 4 && SAW("007\r\n"));
    assert(fputs("a", SPY) >= 0 && fputc('b', SPY) == 'b' && SAW("ab"));
    assert(putc(-1, '!') == 0 && SAW("!"));
    sys_set_hostline_dev(SPY);
    assert(putc(SPY, 'h') == 0 && SAW("h"));
}

static void check_console(void)
{
    int console = sys_get_console_dev();

    sys_set_console_dev(SPY);
    kprintf("k");
    unsigned in_kprintf = eflags_seen;
    puts("p");
    putchar('c');
    putc(DEBUG_CONSOLE, 'd');
    sys_set_console_dev(console);

    assert(SAW("kp\r\ncd"));
    assert(!(in_kprintf & INTERRUPTS_ON) && (eflags_seen & INTERRUPTS_ON));
}

int main(void)
{
    assert(sysapi2 == SYS_API);
    assert(rand() == 16838);
    clr_bss();
    assert(rand() == 5758);

    sysapi2->devtab[SPY] = (Sys_Device){.devputc = spy_putc, .devname = "spy"};
    check_output();
    check_console();

    assert(strcmp(devname(SPY), "spy") == 0 && !*devname(ABSENT) && !*devname(1000));
    assert(putc(ABSENT, 'x') == -1 && getc(ABSENT) == EOF && readyc(1000) == -1);
    assert(getc(SPY) == EOF && devcontrol(SPY, 0, NULL) == -1 && init(SPY, 9) == 9);

    fprintf(KBMON, "\nscreen");
    for (const volatile char *cell = (char *)0xb8000; cell < (char *)0xb8000 + 4000; cell += 2)
        if (*cell > ' ')
            putchar(*cell);
    return 0;
}
