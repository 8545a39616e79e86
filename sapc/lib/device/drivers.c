/* The rest of a driver's entries. */
#include "../internal.h"
#include "device.h"

REPLACEABLE unsigned long init(int dev, unsigned long mem_start)
{
    const Sys_Device *device = find_device(&dev);

    return device && device->devinit ? device->devinit(dev, mem_start) : mem_start;
}

REPLACEABLE int readyc(int dev)
{
    const Sys_Device *device = find_device(&dev);

    return device && device->devreadyc ? device->devreadyc(dev) : NO_DEVICE;
}

REPLACEABLE int devcontrol(int dev, int function, void *argument)
{
    const Sys_Device *device = find_device(&dev);

    return device && device->devcontrol ? device->devcontrol(dev, function, argument) : NO_DEVICE;
}

REPLACEABLE int devdescript(int dev, char *description)
{
    const Sys_Device *device = find_device(&dev);

    return device && device->devdescript ? device->devdescript(dev, description) : NO_DEVICE;
}

REPLACEABLE char *devname(int dev)
{
    static char absent[] = "";
    Sys_Device *device = find_device(&dev);

    return device ? device->devname : absent;
}
