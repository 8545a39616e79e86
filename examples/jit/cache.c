#include "cache.h"

#include <opagent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CACHE_BYTES = CODE_MAX,
    PAGE_BYTES = 4096
};

/* QEMU is very slow to store into a page that holds code, so no variable shares this one. */
static unsigned char memory[PAGE_BYTES] __attribute__((aligned(PAGE_BYTES)));
static unsigned char *next = memory;
static Method *oldest, *youngest;
static op_agent_t agent;

static void evict_below(const unsigned char *end)
{
    for (; oldest && oldest->start >= next && oldest->start < end; oldest = oldest->younger) {
        op_unload_native_code(agent, (uintptr_t)oldest->start);
        oldest->start = 0;
    }
}

static unsigned char *allocate(unsigned size)
{
    if (next + size > memory + CACHE_BYTES) {
        evict_below(memory + CACHE_BYTES);
        next = memory;
    }
    evict_below(next + size);
    next += size;
    return next - size;
}

/* PCsamp_code_load would do for the name and the bytes; OProfile's calls take lines too. */
static void announce(const Method *method)
{
    const struct debug_line_info line = {(uintptr_t)method->start, method->line, method->file};

    op_write_native_code(agent, method->name, line.vma, method->start, method->code.size);
    op_write_debug_line_info(agent, method->start, 1, &line);
}

static void install(Method *method)
{
    const char *error = compile(method->expression, &method->code);

    if (error) {
        printf("%s:%u: cannot compile %s: %s\n", method->file, method->line, method->name, error);
        exit(1);
    }
    method->compilations++;
    method->start = memcpy(allocate(method->code.size), method->code.bytes, method->code.size);
    method->younger = 0;
    *(oldest ? &youngest->younger : &oldest) = method;
    youngest = method;
    announce(method);
}

Sum *cache_fetch(Method *method)
{
    if (!agent)
        agent = op_open_agent();
    if (!method->start)
        install(method);
    return (Sum *)(uintptr_t)method->start;
}
