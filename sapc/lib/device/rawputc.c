/* Sends one byte as it is. */
#include "device.h"

enum {
    HOSTLINE_PAUSE_LOOPS = 20000
};

static int send(int dev, char ch)
{
    const Sys_Device *device = find_device(&dev);

    if (!device || !device->devputc)
        return NO_DEVICE;
    /* The host at the end of that line has no flow control. */
    if (dev == sys_get_hostline_dev())
        for (int loop = 0; loop < HOSTLINE_PAUSE_LOOPS; loop++)
            __asm__ volatile("");
    device->devputc(dev, ch);
    return 0;
}

int rawputc(int dev, char ch)
{
    if (dev >= 0)
        return send(dev, ch);
    for (dev = 0; dev < MAXDEVS; dev++)
        send(dev, ch);
    return 0;
}
