/* Formats to a device through a function like putc. */
#include "format.h"

typedef struct {
    Sink sink;
    int (*put)(int dev, char ch);
    int dev;
} DeviceSink;

static void put_to_device(Sink *sink, char ch)
{
    const DeviceSink *device = (DeviceSink *)sink;

    device->put(device->dev, ch);
}

int _fdoprnt(const char *format, va_list arguments, int (*put)(int dev, char ch), int dev)
{
    DeviceSink device = {{put_to_device, 0}, put, dev};

    return _sapc_format(&device.sink, format, arguments);
}
