/* The ways in which a kernel may lay out its page tables. */
#ifndef PAGING_H
#define PAGING_H

enum layout {
    PAGING_OFF,
    SMALL_PAGES,
    LARGE_PAGES,
    PAE,
    RECURSIVE, /* the tables are mapped only through the last directory entry */
    HIDDEN,    /* the tables are not mapped at all */
    PRIVATE    /* they are mapped in the first address space only */
};

enum {
    USER_PAGES = 0x40000000, /* two pages of user_memory, with nothing mapped on either side */
    USER_BYTES = 8192,
    FAR_PAGES = 0x50000000 /* the same again, through a table outside the kernel's linear map */
};

extern unsigned user_memory[USER_BYTES / 4];

void paging_start(enum layout layout);
/* To an address space without the user pages. */
void paging_switch(void);

#endif
