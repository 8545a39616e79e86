#include "paging.h"

enum {
    PRESENT = 1,
    WRITABLE = 2,
    USER = 4,
    LARGE = 0x80,
    CR4_LARGE_PAGES = 0x10,
    CR4_PAE = 0x20,

    PAGE = 4096,
    LINEAR_BYTES = 4 << 20,
    NEAR_TABLES = 3 << 20,
    FAR_TABLES = 16 << 20
};

extern char OFFSET[];
unsigned user_memory[USER_BYTES / 4] __attribute__((aligned(PAGE)));

static enum layout layout;
static unsigned next_near = NEAR_TABLES, next_far = FAR_TABLES, second_root;

static unsigned *at(unsigned physical)
{
    return (unsigned *)(OFFSET + physical);
}

/* QEMU's memory starts out as zeros. */
static unsigned new_table(int is_far)
{
    return (*(is_far || layout >= RECURSIVE ? &next_far : &next_near) += PAGE);
}

static void map(unsigned root, unsigned address, unsigned entry)
{
    unsigned table = root, words = layout == PAE ? 2 : 1, bits = layout == PAE ? 9 : 10;

    for (unsigned shift = layout == PAE ? 30 : 22;; shift -= bits) {
        unsigned *slot = at(table) + (address >> shift) % (1U << bits) * words;

        if (shift == 12 || entry & LARGE) {
            *slot = entry | PRESENT | WRITABLE;
            return;
        }
        if (!*slot)
            *slot = new_table(address == FAR_PAGES && shift < 30) |
                    (shift == 30 ? PRESENT : PRESENT | WRITABLE | USER);
        table = *slot / PAGE * PAGE;
    }
}

static unsigned new_address_space(void)
{
    unsigned root = new_table(0);

    if (layout == LARGE_PAGES)
        map(root, (unsigned)OFFSET, LARGE);
    else /* Page 0 is left out, as is the IDT's. */
        for (unsigned page = 2 * PAGE; page < LINEAR_BYTES; page += PAGE)
            map(root, (unsigned)OFFSET + page, page);
    if (layout == RECURSIVE)
        at(root)[1023] = root | PRESENT | WRITABLE;
    return root;
}

/* Under the boot tables, a change to PAE must be made at an identity address with paging off. So
 * the tests use PAE only where OFFSET is 0. */
static void load(unsigned root)
{
    unsigned cr0, cr4 = layout == PAE ? CR4_PAE : CR4_LARGE_PAGES;

    __asm__ volatile("movl %0, %%cr4; movl %1, %%cr3" : : "r"(cr4), "r"(root) : "memory");
    __asm__ volatile("movl %%cr0, %0; btsl $31, %0; movl %0, %%cr0" : "=r"(cr0) : : "memory");
}

void paging_start(enum layout chosen)
{
    layout = chosen;
    if (layout == PAGING_OFF)
        return;

    unsigned root = new_address_space();
    second_root = new_address_space();
    for (unsigned page = LINEAR_BYTES; layout == PRIVATE && page < 2 * FAR_TABLES; page += PAGE)
        map(root, page, page);
    for (unsigned page = 0; page < USER_BYTES; page += PAGE) {
        unsigned entry = ((unsigned)user_memory - (unsigned)OFFSET + page) | USER;
        map(root, USER_PAGES + page, entry);
        map(root, FAR_PAGES + page, entry);
    }
    load(root);
}

void paging_switch(void)
{
    if (layout != PAGING_OFF)
        load(second_root);
}
