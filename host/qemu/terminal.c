#include "qemu/terminal.h"

#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

static struct termios original;
static bool is_raw;

bool terminal_is_ours(int descriptor)
{
    pid_t foreground = tcgetpgrp(descriptor); /* fails if it is not our controlling terminal */

    return isatty(descriptor) && (foreground < 0 || foreground == getpgrp());
}

void terminal_make_raw(void)
{
    static bool restores_at_exit;

    if (is_raw || !terminal_is_ours(STDIN_FILENO) || tcgetattr(STDIN_FILENO, &original) != 0)
        return;

    struct termios raw = original;
    raw.c_iflag &= ~(tcflag_t)(ICRNL | INLCR | IGNCR | IXON | ISTRIP);
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | IEXTEN);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    raw.c_cc[VSUSP] = _POSIX_VDISABLE; /* the shell would get a raw terminal */
    is_raw = tcsetattr(STDIN_FILENO, TCSANOW, &raw) == 0;
    if (!restores_at_exit)
        restores_at_exit = atexit(terminal_restore) == 0;
}

void terminal_restore(void)
{
    if (is_raw)
        tcsetattr(STDIN_FILENO, TCSANOW, &original);
    is_raw = false;
}
