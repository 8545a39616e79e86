/* Formats to memory. */
#include "format.h"

typedef struct {
    Sink sink;
    char *buffer;
    size_t room;
} MemorySink;

static void put_to_memory(Sink *sink, char ch)
{
    const MemorySink *memory = (MemorySink *)sink;

    if (sink->count < memory->room)
        memory->buffer[sink->count] = ch;
}

int _sapc_format_to_memory(char *buffer, size_t size, const char *format, va_list arguments)
{
    MemorySink memory = {{put_to_memory, 0}, buffer, size ? size - 1 : 0};
    int length = _sapc_format(&memory.sink, format, arguments);

    if (size)
        buffer[memory.sink.count < memory.room ? memory.sink.count : memory.room] = '\0';
    return length;
}
