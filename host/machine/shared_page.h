/* Whether Tutor should run a program's last page of code from a copy: see startup/paging.c. */
#ifndef MACHINE_SHARED_PAGE_H
#define MACHINE_SHARED_PAGE_H

#include "program/program.h"

/* Where the code ends, if data follows in the same page and a copy is safe; otherwise 0. */
guint32 shared_page_code_end(const Program *program);

#endif
