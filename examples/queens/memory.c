#include "memory.h"

#include <assert.h>
#include <pcsampler.h>

enum {
    OFFSET_MASK = AREA_WORDS - 1,
    INDEX_SHIFT = 10,
    INDEX_MASK = 0x3f << INDEX_SHIFT,
    TAG_REFERENCE = 1 << 16,
    AREAS = WORKERS * AREA_KINDS,

    PAGE_BYTES = 4096,
    PAGE_PRESENT_WRITABLE = 3,
    DIRECTORY_SHIFT = 22,
    WINDOWS_START = 0x40000000
};

typedef unsigned Page[AREA_WORDS] __attribute__((aligned(PAGE_BYTES)));

/* The SAPC maps its memory one to one, so these addresses are physical too. */
static Page areas[AREAS];
static Page window_table;
static Page *const windows = (Page *)WINDOWS_START;

static unsigned window_of_area[AREAS];

Reference reference_to(unsigned worker, AreaKind kind, unsigned offset)
{
    assert(offset < AREA_WORDS);
    return TAG_REFERENCE | (worker * AREA_KINDS + kind) << INDEX_SHIFT | offset;
}

void memory_start(Scheme scheme)
{
    unsigned *directory;

    for (unsigned area = 0; area < AREAS; area++) {
        window_table[area] = 0;
        window_of_area[area] = scheme == ONE_SHARED_WINDOW     ? 0
                               : scheme == ONE_FOR_EACH_WORKER ? area / AREA_KINDS
                                                               : area;
    }
    __asm__ volatile("movl %%cr3, %0" : "=r"(directory));
    directory[WINDOWS_START >> DIRECTORY_SHIFT] = (unsigned)window_table | PAGE_PRESENT_WRITABLE;
    __asm__ volatile("movl %0, %%cr3" : : "r"(directory) : "memory");
}

static void remap(unsigned window, unsigned area)
{
    PCsamp_remap_begin();
    window_table[window] = (unsigned)areas[area] | PAGE_PRESENT_WRITABLE;
    __asm__ volatile("invlpg (%0)" : : "r"(windows[window]) : "memory");
    PCsamp_remap_end(windows[window], PAGE_BYTES, 0);
}

unsigned *follow(unsigned worker, Reference reference)
{
    const unsigned area = (reference & INDEX_MASK) >> INDEX_SHIFT;
    const unsigned offset = reference & OFFSET_MASK;
    const unsigned window = window_of_area[area];

    if (area / AREA_KINDS == worker)
        return &areas[area][offset];
    if ((window_table[window] & ~(PAGE_BYTES - 1U)) != (unsigned)areas[area])
        remap(window, area);
    return &windows[window][offset];
}
