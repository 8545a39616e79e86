/* Classes of ASCII characters. */
#ifndef _CTYPE_H
#define _CTYPE_H

#include "sapc_defs.h"

SAPC_BEGIN_DECLS

int isalnum(int ch);
int isalpha(int ch);
int isascii(int ch);
int isblank(int ch);
int iscntrl(int ch);
int isdigit(int ch);
int isgraph(int ch);
int islower(int ch);
int isprint(int ch);
int ispunct(int ch);
int isspace(int ch);
int isupper(int ch);
int isxdigit(int ch);
int toascii(int ch);
int tolower(int ch);
int toupper(int ch);

SAPC_END_DECLS

#endif
