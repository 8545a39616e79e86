/* KBMON's output: the VGA text screen. */
#include "devices.h"
#include "instructions.h"

enum {
    COLUMNS = 80,
    CELLS = 25 * COLUMNS,
    TAB_WIDTH = 8,
    GREY_ON_BLACK = 0x0700,

    CRT_INDEX = 0x3d4, /* a 16-bit write gives the index and its value */
    CRT_CURSOR_HIGH = 14,
    CRT_CURSOR_LOW = 15
};

static volatile unsigned short *const cells = (unsigned short *)0xb8000;
static int cursor;
static bool is_ours; /* the screen keeps the boot messages until the first character */

static void clear_from(int first)
{
    for (int cell = first; cell < CELLS; cell++)
        cells[cell] = GREY_ON_BLACK | ' ';
}

static void scroll_up(void)
{
    for (int cell = COLUMNS; cell < CELLS; cell++)
        cells[cell - COLUMNS] = cells[cell];
    clear_from(CELLS - COLUMNS);
    cursor -= COLUMNS;
}

unsigned long screen_init(int device UNUSED, unsigned long free_memory)
{
    clear_from(0);
    cursor = 0;
    is_ours = true;
    return free_memory;
}

int screen_put(int device, char character)
{
    if (!is_ours)
        screen_init(device, 0);

    if (character == '\r')
        cursor -= cursor % COLUMNS;
    else if (character == '\n')
        cursor += COLUMNS;
    else if (character == '\t')
        cursor += TAB_WIDTH - cursor % TAB_WIDTH;
    else if (character == '\b')
        cursor -= cursor % COLUMNS > 0;
    else if (character != '\a')
        cells[cursor++] = GREY_ON_BLACK | (unsigned char)character;

    if (cursor >= CELLS)
        scroll_up();
    out_short(CRT_INDEX, (cursor & 0xff00) | CRT_CURSOR_HIGH);
    out_short(CRT_INDEX, cursor << 8 | CRT_CURSOR_LOW);
    return 0;
}
