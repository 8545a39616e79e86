/* On the SAPC the capture follows the console, as the histogram does. */
#include <serial.h>
#include <sysapi.h>

#include "platform/output.h"

unsigned pcsamp_default_uart(void)
{
    return sys_get_console_dev() == COM2 ? COM2_BASE : COM1_BASE;
}
