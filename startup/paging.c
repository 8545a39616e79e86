/* Maps the first 4 MiB at 0 and at KERNEL_BASE_LA, and the APICs and the HPET where they are.
 * A standard C program has the rest of memory too.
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
    GUARD_TABLE = CODE_TABLE, /* no program needs both */
    CODE_COPY = TUTOR_START,
    TABLE_ENTRIES = 1024,
    TABLE_SPAN = TABLE_ENTRIES * PAGE_BYTES,

    PAGE_PRESENT = 1,
    PAGE_WRITABLE = 2,
    PAGE_USER = 4,
    PAGE_UNCACHED = 0x18,
    PAGE_LARGE = 0x80,
    PAGE_OPEN = PAGE_PRESENT | PAGE_WRITABLE | PAGE_USER,

    CR4_LARGE_PAGES = 0x10,
    STACK_SHARE = 32, /* of all memory: 8 MiB of 256 */
    WIDE_GUARD_BYTES = 256 * 1024,
    QEMU_FIRST_TLB_ENTRIES = 256,
    QEMU_WANTED_TLB_ENTRIES = 4096,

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

/* The stack is at the top, above a gap. Page 0 is absent, so that a null pointer faults. */
static void map_all_memory(tutor_word end)
{
    tutor_word cr4;

    end = end < KERNEL_BASE_LA ? end / PAGE_BYTES * PAGE_BYTES : KERNEL_BASE_LA;
    for (tutor_word address = TABLE_SPAN; address < end; address += TABLE_SPAN)
        ((tutor_word *)PAGE_DIRECTORY)[address / TABLE_SPAN] = address | PAGE_LARGE | PAGE_OPEN;
    __asm__ volatile("movl %%cr4, %0" : "=r"(cr4));
    __asm__ volatile("movl %0, %%cr4" : : "r"(cr4 | CR4_LARGE_PAGES));

    tutor_word guard = ((end - end / STACK_SHARE) / WIDE_GUARD_BYTES - 1) * WIDE_GUARD_BYTES;
    map_table(guard, GUARD_TABLE, guard / TABLE_SPAN * TABLE_SPAN, PAGE_OPEN);
    for (tutor_word offset = 0; offset < WIDE_GUARD_BYTES; offset += PAGE_BYTES)
        map_page(GUARD_TABLE, guard + offset, 0, 0);
    map_page(MEMORY_TABLE, 0, 0, 0);

    tutor_layout.guard_page = guard;
    *(tutor_word *)TUTOR_HEAP_END = guard;
    *(tutor_word *)TUTOR_STACK_END = end;
}

/* QEMU's TLB covers 1 MiB at first, and doubles only if it is full when it is flushed. A program
 * that never loads CR3 would spend most of the host's time on its misses. */
static void grow_qemu_tlb(void)
{
    tutor_word mapped = (tutor_layout.guard_page - TABLE_SPAN) / PAGE_BYTES;

    for (tutor_word entries = QEMU_FIRST_TLB_ENTRIES;
         entries < QEMU_WANTED_TLB_ENTRIES && entries <= mapped; entries *= 2) {
        for (tutor_word page = 0; page < entries; page++)
            (void)*(const volatile char *)(TABLE_SPAN + page * PAGE_BYTES);
        write_cr3(PAGE_DIRECTORY);
    }
}

bool paging_is_stack_guard(tutor_word address)
{
    tutor_word size = tutor_layout.has_all_memory ? WIDE_GUARD_BYTES : PAGE_BYTES;

    return tutor_layout.guard_page && address - tutor_layout.guard_page < size;
}

void paging_init(tutor_word memory_end)
{
    map_table(0, MEMORY_TABLE, 0, PAGE_OPEN);
    map_table(KERNEL_BASE_LA, MEMORY_TABLE, 0, PAGE_OPEN);
    map_table(DEVICES_START, DEVICE_TABLE, DEVICES_START,
              PAGE_PRESENT | PAGE_WRITABLE | PAGE_UNCACHED);
    if (tutor_layout.has_all_memory)
        map_all_memory(memory_end);
    else if (tutor_layout.guard_page)
        map_page(MEMORY_TABLE, tutor_layout.guard_page, tutor_layout.guard_page, PAGE_PRESENT);
    if (tutor_layout.code_end)
        split_code_from_data();
    write_cr3(PAGE_DIRECTORY);
    write_cr0(LAB_CR0);
    if (tutor_layout.has_all_memory)
        grow_qemu_tlb();
}
