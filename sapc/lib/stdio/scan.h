/* The engine of the scanf family. */
#ifndef SAPC_SCAN_H
#define SAPC_SCAN_H

#include <stdarg.h>

enum {
    END_OF_INPUT = -1
};

/* Calls get(context) for each character, and only when it needs one: a key that is not needed is
 * not waited for. The character that ended the last field is lost, as course programs expect. */
int _doscan(int (*get)(void *context), void *context, const char *format, va_list arguments);

#endif
