/* Formatted and character I/O. There is no FILE: a stream is a device number from sysapi.h.
 * Nothing is buffered, and input has no line editing. */
#ifndef _STDIO_H
#define _STDIO_H

#define SAPC_HIDE_INIT
#include "sysapi.h"
#undef SAPC_HIDE_INIT

#include <stdarg.h>

#define __need_NULL
#ifndef SAPC_LAB_NAMES
#define __need_size_t
#endif
#include <stddef.h>

#define EOF    (-1)
#define BUFSIZ 1024

SAPC_BEGIN_DECLS

/* Standard formats, and %b for binary. */
int printf(const char *format, ...);
int fprintf(int dev, const char *format, ...);
int sprintf(char *buffer, const char *format, ...);
int vsprintf(char *buffer, const char *format, va_list arguments);
/* printf with interrupts off. */
int kprintf(const char *format, ...);

/* Each call loses the character that ended its last field. There are no floating-point formats. */
int scanf(const char *format, ...);
int sscanf(const char *text, const char *format, ...);
char *gets(char *line);

#ifndef SAPC_LAB_NAMES
int snprintf(char *buffer, size_t size, const char *format, ...);
int vprintf(const char *format, va_list arguments);
int vfprintf(int dev, const char *format, va_list arguments);
int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments);
int fscanf(int dev, const char *format, ...);

int putchar(int ch);
int fputc(int ch, int dev);
int puts(const char *text);
int fputs(const char *text, int dev);

int getchar(void);
int fgetc(int dev);
char *fgets(char *line, int size, int dev);
#endif

SAPC_END_DECLS

/* The lab's stdio.h declares four string functions, all but one as returning int. Without
 * prototypes they agree with a program's own declarations, with or without const. */
#if defined __cplusplus || (defined __STDC_VERSION__ && __STDC_VERSION__ > 201710L)
#include "string.h"
#elif !defined _STRING_H
#define SAPC_INT_STRING_FUNCTIONS
SAPC_BEGIN_DECLS
#pragma GCC diagnostic ignored "-Wstrict-prototypes"
int strcpy(), strlen(), strcmp(), strncmp();
SAPC_END_DECLS
#endif

#endif
