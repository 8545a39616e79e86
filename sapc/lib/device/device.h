/* From a device number to the monitor's driver. */
#ifndef SAPC_DEVICE_H
#define SAPC_DEVICE_H

#include <stddef.h>
#include <sysapi.h>

enum {
    NO_DEVICE = -1
};

/* Turns a console's number into that of the device behind it. NULL if the device is absent. */
static inline Sys_Device *find_device(int *dev)
{
    if (*dev == CONSOLE || *dev == DEBUG_CONSOLE)
        *dev = sys_get_console_dev();
    if (*dev < 0 || *dev >= MAXSYSDEVS || !sys_devname(*dev)[0])
        return NULL;
    return &SAPC_TABLE->devtab[*dev];
}

#endif
