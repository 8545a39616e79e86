/* KBMON's input: a US keyboard, in scan code set 1. */
#include "devices.h"
#include "instructions.h"

enum {
    KEYBOARD_DATA = 0x60,
    KEYBOARD_STATUS = 0x64,
    KEYBOARD_COMMAND = 0x64,
    STATUS_HAS_DATA = 1,
    STATUS_FROM_MOUSE = 0x20,
    COMMAND_RESET_MACHINE = 0xfe,

    KEY_CONTROL = 0x1d,
    KEY_LEFT_SHIFT = 0x2a,
    KEY_RIGHT_SHIFT = 0x36,
    KEY_CAPS_LOCK = 0x3a,
    KEY_RELEASED = 0x80,
    CONTROL_CODE_MASK = 0x1f
};

static const char plain_keys[] = "\0\0331234567890-=\b\tqwertyuiop[]\r\0"
                                 "asdfghjkl;'`\0\\zxcvbnm,./\0*\0 ";
static const char shifted_keys[] = "\0\033!@#$%^&*()_+\b\tQWERTYUIOP{}\r\0"
                                   "ASDFGHJKL:\"~\0|ZXCVBNM<>?\0*\0 ";

static bool shift, control, caps_lock;
static char waiting; /* decoded, but not yet read */

/* 0 for a code that makes no character. */
static char decode(unsigned char code)
{
    unsigned key = code & (KEY_RELEASED - 1);
    bool pressed = !(code & KEY_RELEASED);

    if (key == KEY_LEFT_SHIFT || key == KEY_RIGHT_SHIFT)
        shift = pressed;
    else if (key == KEY_CONTROL)
        control = pressed;
    else if (key == KEY_CAPS_LOCK)
        caps_lock ^= pressed;
    if (!pressed || key >= sizeof plain_keys)
        return 0;

    bool is_letter = plain_keys[key] >= 'a' && plain_keys[key] <= 'z';
    if (is_letter && control)
        return plain_keys[key] & CONTROL_CODE_MASK;
    return (shift != (is_letter && caps_lock) ? shifted_keys : plain_keys)[key];
}

int keyboard_ready(int device UNUSED)
{
    unsigned char status = in_byte(KEYBOARD_STATUS);

    if (!waiting && status & STATUS_HAS_DATA) {
        unsigned char code = in_byte(KEYBOARD_DATA);
        if (!(status & STATUS_FROM_MOUSE))
            waiting = decode(code);
    }
    return waiting != 0;
}

int keyboard_get(int device)
{
    while (!keyboard_ready(device))
        continue;

    char character = waiting;
    waiting = 0;
    return character;
}

void keyboard_reset_machine(void)
{
    out_byte(KEYBOARD_COMMAND, COMMAND_RESET_MACHINE);
    halt_for_ever();
}
