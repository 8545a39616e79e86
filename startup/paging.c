/* Maps the first 4 MiB at 0 and at KERNEL_BASE_LA, and the APICs and the HPET where they are.
 *
 * QEMU is very slow to store into a page that it has run code from, and `ld -N` puts data in the
 * last page of code. For such a program, CS is based at KERNEL_BASE_LA, as it was in the lab, and
 * that alias shows a copy of the page: instructions come from the copy, and stores go to the
 * original. */
#include <cpu.h>

#include "instructions.h"
#include "tutor.h"

enum {
    MEMORY_TABLE = PAGE_DIRECTORY + PAGE_BYTES, /* where the lab's programs expect it */
    DEVICE_TABLE = MEMORY_TABLE + PAGE_BYTES,
    CODE_TABLE = DEVICE_TABLE + PAGE_BYTES,
    CODE_COPY = TUTOR_START,
    TABLE_ENTRIES = 1024,
    TABLE_SPAN = TABLE_ENTRIES * PAGE_BYTES,

    PAGE_PRESENT = 1,
    PAGE_WRITABLE = 2,
    PAGE_USER = 4,
    PAGE_UNCACHED = 0x18,
    PAGE_OPEN = PAGE_PRESENT | PAGE_WRITABLE | PAGE_USER,

    BREAKPOINT_INSTRUCTION = 0xcc
};

#define DEVICES_START 0xfec00000u
#define LAB_CR0       0x80050033u

static void map_page(tutor_word table, tutor_word address, tutor_word page, tutor_word flags)
{
    ((tutor_word *)table)[address / PAGE_BYTES % TABLE_ENTRIES] = page | flags;
}

static void map_table(tutor_word address, tutor_word table, tutor_word memory, tutor_word flags)
{
    for (tutor_word offset = 0; offset < TABLE_SPAN; offset += PAGE_BYTES)
        map_page(table, offset, memory + offset, flags);
    ((tutor_word *)PAGE_DIRECTORY)[address / TABLE_SPAN] = table | PAGE_OPEN;
}

static tutor_word shared_page(void)
{
    return tutor_layout.code_end / PAGE_BYTES * PAGE_BYTES;
}

/* The copy has breakpoints in place of the data, in case the program runs that too. */
static void split_code_from_data(void)
{
    fill_bytes((void *)CODE_COPY, BREAKPOINT_INSTRUCTION, PAGE_BYTES);
    copy_bytes((void *)CODE_COPY, (void *)shared_page(), tutor_layout.code_end % PAGE_BYTES);
    map_table(KERNEL_BASE_LA, CODE_TABLE, 0, PAGE_OPEN);
    map_page(CODE_TABLE, shared_page(), CODE_COPY, PAGE_OPEN);
}

/* If the breakpoint at that address is one of the copy's, goes back to the original page. */
bool paging_rejoin_code(tutor_word eip)
{
    if (!tutor_layout.code_end || eip < tutor_layout.code_end || eip >= shared_page() + PAGE_BYTES)
        return false;
    map_page(CODE_TABLE, shared_page(), shared_page(), PAGE_OPEN);
    write_cr3(PAGE_DIRECTORY);
    tutor_layout.code_end = 0;
    return true;
}

/* A program's own page directory lacks the sampler's timers until their first page fault. */
bool paging_lend_devices(tutor_word address)
{
    tutor_word directory = read_cr3() / PAGE_BYTES * PAGE_BYTES;
    tutor_word *entry = (tutor_word *)directory + DEVICES_START / TABLE_SPAN;

    if (address - DEVICES_START >= TABLE_SPAN || *entry & PAGE_PRESENT)
        return false;
    *entry = DEVICE_TABLE | PAGE_OPEN;
    return true;
}

/* Whether the program stored into code that was being fetched from the copy. */
bool paging_code_was_changed(void)
{
    for (tutor_word address = shared_page(); address < tutor_layout.code_end; address++)
        if (*(const char *)address != *(const char *)(CODE_COPY + address % PAGE_BYTES))
            return true;
    return false;
}

void paging_init(void)
{
    map_table(0, MEMORY_TABLE, 0, PAGE_OPEN);
    map_table(KERNEL_BASE_LA, MEMORY_TABLE, 0, PAGE_OPEN);
    map_table(DEVICES_START, DEVICE_TABLE, DEVICES_START,
              PAGE_PRESENT | PAGE_WRITABLE | PAGE_UNCACHED);
    if (tutor_layout.guard_page)
        map_page(MEMORY_TABLE, tutor_layout.guard_page, tutor_layout.guard_page, PAGE_PRESENT);
    if (tutor_layout.code_end)
        split_code_from_data();
    write_cr3(PAGE_DIRECTORY);
    write_cr0(LAB_CR0);
}
