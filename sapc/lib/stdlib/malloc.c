/* The heap: first fit from a list of free blocks, kept in address order so that neighbours join.
 * It is not for interrupt handlers. */
#include "../internal.h"
#include <mmu.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    STACK_ROOM = 256 * 1024,
    HEAP_END = USER_MEM_END - STACK_ROOM
};

/* The header of a block, and the unit in which blocks are measured. */
typedef struct __attribute__((aligned(16))) Block {
    struct Block *next_free;
    size_t units; /* the header's included */
} Block;

extern char _end[];
/* In a program from `pcsamp cc`, this lets pcsamp tell of the larger heap that it could have. */
__attribute__((weak)) void sapc_heap_ran_out(void);

static Block *first_free = NULL;
static bool heap_is_open = false;

static void open_heap(void)
{
    size_t first = ((uintptr_t)_end + sizeof(Block) - 1) / sizeof(Block);

    heap_is_open = true;
    if (first < HEAP_END / sizeof(Block)) {
        first_free = (Block *)(first * sizeof(Block));
        *first_free = (Block){NULL, HEAP_END / sizeof(Block) - first};
    }
}

static void *allocate(size_t size)
{
    size_t units = 1 + size / sizeof(Block) + (size % sizeof(Block) != 0);

    if (!heap_is_open)
        open_heap();
    for (Block **link = &first_free; *link; link = &(*link)->next_free) {
        Block *block = *link;

        if (block->units < units)
            continue;
        /* The low end goes first: course programs keep logs and stacks at high addresses. */
        *link = block->next_free;
        if (block->units > units) {
            block[units] = (Block){block->next_free, block->units - units};
            *link = block + units;
        }
        block->units = units;
        return block + 1;
    }
    if (sapc_heap_ran_out)
        sapc_heap_ran_out();
    return NULL;
}

static void join_with_next(Block *block)
{
    const Block *next = block->next_free;

    if (next && block + block->units == next)
        *block = (Block){next->next_free, block->units + next->units};
}

static void release(Block *block)
{
    Block *before = NULL, **link = &first_free;

    for (; *link && *link < block; link = &before->next_free)
        before = *link;
    block->next_free = *link;
    *link = block;
    join_with_next(block);
    if (before)
        join_with_next(before);
}

REPLACEABLE void *malloc(size_t size)
{
    return allocate(size);
}

REPLACEABLE void free(void *block)
{
    if (block)
        release((Block *)block - 1);
}

REPLACEABLE void *calloc(size_t count, size_t size)
{
    void *block = __builtin_mul_overflow(count, size, &size) ? NULL : malloc(size);

    return block ? memset(block, 0, size) : NULL;
}

REPLACEABLE void *realloc(void *block, size_t size)
{
    if (!block)
        return malloc(size);

    size_t held = (((Block *)block)[-1].units - 1) * sizeof(Block);

    if (size <= held)
        return block;

    void *larger = malloc(size);

    if (larger) {
        memcpy(larger, block, held);
        free(block);
    }
    return larger;
}
