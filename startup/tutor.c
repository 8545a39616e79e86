/* Puts the machine in the state that the lab's was in at `go 100100`, and goes. */
#include "tutor.h"

#include <params.h>
#include <sysapi.h>

#include "devices.h"
#include "instructions.h"

enum {
    MULTIBOOT_HAS_COMMAND_LINE = 1 << 2
};

struct tutor_layout tutor_layout;
bool tutor_is_paced;

static tutor_word memory_end;
static int console = COM1;
static int baud_rate = DEFAULT_BAUDRATE;
static bool watches_uarts;

/* What follows the prefix, or null if the text starts otherwise. */
static const char *after_prefix(const char *text, const char *prefix)
{
    while (*prefix)
        if (*text++ != *prefix++)
            return 0;
    return text;
}

static int parse_decimal(const char *digits)
{
    unsigned number = 0;

    for (; *digits >= '0' && *digits <= '9'; digits++)
        number = number * 10 + (unsigned)(*digits - '0');
    return (int)number;
}

/* A user's command line can say console=com1|com2|kbmon, and baud=N. pcsamp adds the rest. */
void tutor_read_options(const struct multiboot_info *boot)
{
    memory_end = PROGRAM_START + boot->upper_memory * 1024;
    if (!(boot->flags & MULTIBOOT_HAS_COMMAND_LINE))
        return;
    for (const char *next = boot->command_line; *next; next++) {
        const char *digits = after_prefix(next, "baud=");

        if (digits)
            baud_rate = parse_decimal(digits);
        else if (after_prefix(next, "console=com1"))
            console = COM1;
        else if (after_prefix(next, "console=com2"))
            console = COM2;
        else if (after_prefix(next, "console=kbmon"))
            console = KBMON;
        else if (after_prefix(next, "uart-watch=1"))
            watches_uarts = true;
        else if (after_prefix(next, "paced=1"))
            tutor_is_paced = true;
    }
}

/* Page 0 is memory like any other, so a call through a null pointer would run whatever is there. */
static void trap_null_calls(void)
{
    static const unsigned char invalid_opcode[] = {0x0f, 0x0b};

    copy_bytes(0, invalid_opcode, sizeof invalid_opcode);
}

void tutor_run(void)
{
    trap_null_calls();
    paging_init(memory_end);
    segments_init();
    __asm__ volatile("fninit");
    pic_init();
    devices_init(console, baud_rate);
    if (tutor_before_program)
        tutor_before_program();
    if (watches_uarts)
        uart_watch_start();
    tutor_go(tutor_layout.entry);
}
