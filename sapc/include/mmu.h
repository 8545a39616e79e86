/* The page table that maps the first 4 MiB. It lies one page after the directory. */
#ifndef MMU_H
#define MMU_H

#include "sapc_defs.h"

#define PAGESIZE       0x1000
#define USER_MEM_START 0x100000
#define USER_MEM_END   0x400000

typedef union {
    unsigned char flags;
    unsigned long pf_addr;
} PTE;

#define PTE_PCD 0x10 /* not cached */
#define PTE_PWT 0x30 /* the lab's value; the hardware's write-through bit is 0x08 */

SAPC_BEGIN_DECLS
void set_user_pages_uncacheable(void);
void set_user_pages_cacheable(void);
SAPC_END_DECLS

#endif
