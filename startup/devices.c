/* The dispatch table, the one way in which a program's library reaches Tutor. */
#include "devices.h"

#include <params.h>
#include <sysapi.h>

#include "instructions.h"

enum {
    NO_DEVICE = -1
};

static Sys_Device devices[MAXSYSDEVS]; /* one with no name is absent */
static int console;
/* The library slows down its output to a host line, so there is none until a program names one. */
static int host_line = NO_DEVICE, debug_line = NO_DEVICE;
static int vt100_mode;

static bool is_present(int device)
{
    return device >= 0 && device < DEBUG_CONSOLE && devices[device].devname[0];
}

static int refuse_control(int device UNUSED, int function UNUSED, void *argument UNUSED)
{
    return -1;
}

static int describe(int device, char *description)
{
    for (const char *name = devices[device].devname; (*description++ = *name++);)
        continue;
    return 0;
}

static unsigned long console_init(int device UNUSED, unsigned long free_memory)
{
    return devices[console].devinit(console, free_memory);
}

int console_put(int device UNUSED, char character)
{
    return devices[console].devputc(console, character);
}

static int console_get(int device UNUSED)
{
    return devices[console].devgetc(console);
}

static int console_ready(int device UNUSED)
{
    return devices[console].devreadyc(console);
}

int console_device(void)
{
    return console;
}

static void set_console(int device)
{
    if (is_present(device))
        console = device;
}

void console_reclaim(void)
{
    if (console >= COM1 && console <= COM4) {
        com_reclaim(console);
        com_end_line(console);
    }
}

static int install(int device, Sys_Device *driver)
{
    if (device < 0 || device >= DEBUG_CONSOLE)
        return -1;
    copy_bytes(&devices[device], driver, sizeof *driver);
    return 0;
}

static int deinstall(int device)
{
    if (!is_present(device) || device == console)
        return -1;
    devices[device].devname[0] = 0;
    return 0;
}

static void stay_in_ring_0(void)
{
}

static int read_port(int port)
{
    return in_byte(port);
}

static int write_port(int port, unsigned char value)
{
    out_byte(port, value);
    return 0;
}

static int get_host_line(void)
{
    return host_line;
}

static void set_host_line(int device)
{
    host_line = device;
}

static int get_debug_line(void)
{
    return debug_line;
}

static void set_debug_line(int device)
{
    debug_line = device;
}

static int get_vt100_mode(void)
{
    return vt100_mode;
}

static void set_vt100_mode(int on)
{
    vt100_mode = on;
}

static void keep_full_speed(int device UNUSED, int on UNUSED)
{
}

static SysAPI2 dispatch_table = {
    .devtab = devices,
    .enter_kernel = stay_in_ring_0,
    .exit_kernel = stay_in_ring_0,
    .read_uport = read_port,
    .write_uport = write_port,
    .install_dev = install,
    .deinstall_dev = deinstall,
    .get_console_dev = console_device,
    .set_console_dev = set_console,
    .get_hostline_dev = get_host_line,
    .set_hostline_dev = set_host_line,
    .get_debugline_dev = get_debug_line,
    .set_debugline_dev = set_debug_line,
    .cons_set_vt100_mode = set_vt100_mode,
    .cons_get_vt100_mode = get_vt100_mode,
    .com_readbuf = com_read,
    .com_cts = com_clear_to_send,
    .com_get_baudrate = com_baud_rate,
    .com_set_baudrate = com_set_baud_rate,
    .com_enable_rints = com_enable_receive_interrupt,
    .com_disable_rints = com_disable_receive_interrupt,
    .com_fast_trans_mode = keep_full_speed,
    .hard_reset_now = keyboard_reset_machine,
};

void devices_init(int console_choice, int baud_rate)
{
    static Sys_Device screen = {screen_init,    screen_put, keyboard_get, keyboard_ready,
                                refuse_control, describe,   "KBMON"};
    static Sys_Device serial = {com_init,       com_put,  com_get, com_ready,
                                refuse_control, describe, "COM0"};
    static const Sys_Device alias = {console_init,   console_put, console_get, console_ready,
                                     refuse_control, describe,    "CONSOLE"};

    install(KBMON, &screen);
    for (int device = COM1; device <= COM4; device++) {
        serial.devname[3]++;
        if (com_is_present(device)) {
            install(device, &serial);
            com_reclaim(device);
            com_set_baud_rate(device, baud_rate);
        }
    }
    copy_bytes(&devices[CONSOLE], &alias, sizeof alias);
    copy_bytes(&devices[DEBUG_CONSOLE], &alias, sizeof alias);
    set_console(console_choice);
    SYS_API = &dispatch_table;
}
