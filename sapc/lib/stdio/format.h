/* The engine of the printf family. */
#ifndef SAPC_FORMAT_H
#define SAPC_FORMAT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* The first member of a struct that knows where characters go. */
typedef struct Sink {
    void (*put)(struct Sink *sink, char ch);
    size_t count; /* of the characters before this one */
} Sink;

/* These return the number of characters. */
int _sapc_format(Sink *sink, const char *format, va_list arguments);
int _sapc_format_to_memory(char *buffer, size_t size, const char *format, va_list arguments);

/* One conversion, as in %-08.3x. */
typedef struct {
    bool left, zeros, alternate;
    char sign; /* for a value that is not negative: '+', ' ' or none */
    int width;
    int precision; /* negative if absent */
    char letter;
} Field;

static inline void sink_put(Sink *sink, char ch)
{
    sink->put(sink, ch);
    sink->count++;
}

/* Writes what goes before a body of that length: padding, and a prefix such as "-" or "0x".
 * Returns what to give _sapc_repeat(sink, ' ', ...) after the body. */
int _sapc_open_field(Sink *sink, const Field *field, const char *prefix, size_t length);
void _sapc_repeat(Sink *sink, char ch, int count);

void _sapc_format_float(Sink *sink, Field field, double value);

/* Xinu's interface, which some course kernels call. `arguments` points into the caller's stack. */
int _fdoprnt(const char *format, va_list arguments, int (*put)(int dev, char ch), int dev);
#ifdef SAPC_AOUT
int _doprnt(const char *format, va_list arguments, int (*put)(int dev, char ch), int dev);
#else
int _doprnt(const char *format, va_list arguments, int (*put)(int ch));
#endif

#endif
