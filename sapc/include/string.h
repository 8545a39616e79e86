/* Strings and blocks of memory. */
#ifndef _STRING_H
#define _STRING_H

#include "sapc_defs.h"

#include <stddef.h>

SAPC_BEGIN_DECLS

#ifdef SAPC_INT_STRING_FUNCTIONS
/* stdio.h has given these two the lab's types. The standard ones need new names in C. */
#define strcpy sapc_strcpy
#define strlen sapc_strlen
char *strcpy(char *to, const char *from) __asm__("strcpy");
size_t strlen(const char *text) __asm__("strlen");
#else
char *strcpy(char *to, const char *from);
size_t strlen(const char *text);
#endif

size_t strnlen(const char *text, size_t limit);
char *strncpy(char *to, const char *from, size_t size);
char *strcat(char *to, const char *from);
char *strncat(char *to, const char *from, size_t limit);
int strcmp(const char *left, const char *right);
int strncmp(const char *left, const char *right, size_t limit);
char *strchr(const char *text, int ch);
char *strrchr(const char *text, int ch);
char *strstr(const char *text, const char *part);

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *block, int byte, size_t size);
void bzero(void *block, size_t size);
int memcmp(const void *left, const void *right, size_t size);
void *memchr(const void *block, int byte, size_t size);

#ifndef SAPC_LAB_NAMES
char *strdup(const char *text);
size_t strspn(const char *text, const char *accepted);
size_t strcspn(const char *text, const char *rejected);
char *strpbrk(const char *text, const char *wanted);
char *strtok(char *text, const char *separators);
void *memmove(void *to, const void *from, size_t size);
#endif

SAPC_END_DECLS

#endif
