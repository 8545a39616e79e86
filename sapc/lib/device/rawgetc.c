/* Waits for one byte. */
#include "device.h"

int rawgetc(int dev)
{
    const Sys_Device *device = find_device(&dev);

    return device && device->devgetc ? (unsigned char)device->devgetc(dev) : NO_DEVICE;
}
