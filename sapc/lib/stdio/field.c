/* Pads a conversion to its width. */
#include "format.h"

void _sapc_repeat(Sink *sink, char ch, int count)
{
    for (; count > 0; count--)
        sink_put(sink, ch);
}

int _sapc_open_field(Sink *sink, const Field *field, const char *prefix, size_t length)
{
    for (const char *at = prefix; *at; at++)
        length++;

    int padding = (size_t)field->width > length ? field->width - (int)length : 0;

    if (!field->left && !field->zeros)
        _sapc_repeat(sink, ' ', padding);
    while (*prefix)
        sink_put(sink, *prefix++);
    if (!field->left && field->zeros)
        _sapc_repeat(sink, '0', padding);
    return field->left ? padding : 0;
}
