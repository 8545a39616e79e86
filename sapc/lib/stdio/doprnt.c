/* _doprnt, which takes a device in the a.out generation and none in the ELF one. */
#include "format.h"

#ifdef SAPC_AOUT

int _doprnt(const char *format, va_list arguments, int (*put)(int dev, char ch), int dev)
{
    return _fdoprnt(format, arguments, put, dev);
}

#else

typedef struct {
    Sink sink;
    int (*put)(int ch);
} FunctionSink;

static void put_to_function(Sink *sink, char ch)
{
    ((FunctionSink *)sink)->put((unsigned char)ch);
}

int _doprnt(const char *format, va_list arguments, int (*put)(int ch))
{
    FunctionSink function = {{put_to_function, 0}, put};

    return _sapc_format(&function.sink, format, arguments);
}

#endif
