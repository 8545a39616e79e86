/* Gives the unwinder good and bad stacks, and prints "name: flags depth" for each. */
#include "paging.h"
#include "unwind/unwind.h"
#include "x86/memory.h"
#include "x86/x86.h"

enum {
    DEBUG_PORT = 0xe9,
    EXIT_PORT = 0xf4,
    LAYOUT_ADDRESS = 0x2ff000, /* QEMU puts it there */
    KERNEL_CS = 8,
    USER_CS = 0x1b,
    DEPTH = 16,
    FRAME_BYTES = 1024,
    FRAMES = 6,
    RANDOM_WALKS = 20000
};

#ifndef FRAME_PADDING
#define FRAME_PADDING 16
#endif

static struct pcsamp_record record;
static pcsamp_word callers[DEPTH + 1], stack;

static void print(const char *name, unsigned first, unsigned second)
{
    while (*name)
        port_write(DEBUG_PORT, (unsigned char)*name++);
    for (int i = 0; i < 16; i++) {
        if (i % 8 == 0)
            port_write(DEBUG_PORT, '\t');
        port_write(DEBUG_PORT,
                   (unsigned char)"0123456789abcdef"[(i < 8 ? first : second) << i % 8 * 4 >> 28]);
    }
    port_write(DEBUG_PORT, '\n');
}

static void walk(const char *name, struct pcsamp_interrupted from, unsigned short depth)
{
    record.flags = 0;
    record.depth = depth;
    pcsamp_unwind(&from, &record, callers);
    if (name)
        print(name, record.flags, record.depth);
}

/* A chain of frames over both user pages, whose outermost holds that EBP. */
static void walk_chain(const char *name, pcsamp_word base, pcsamp_word last, unsigned short depth)
{
    for (unsigned i = 0; i < FRAMES; i++) {
        user_memory[i * FRAME_BYTES / 4] = i + 1 < FRAMES ? base + (i + 1) * FRAME_BYTES : last;
        user_memory[i * FRAME_BYTES / 4 + 1] = 0x1000 + i;
    }
    walk(name, (struct pcsamp_interrupted){0x1000, USER_CS, base, base, 0}, depth);
}

static void walk_chains(void)
{
    walk_chain("null", stack, 0, DEPTH);
    walk_chain("just fits", stack, 0, FRAMES);
    walk_chain("too deep", stack, 0, FRAMES - 1);
    walk_chain("odd", stack, stack + FRAMES * FRAME_BYTES + 2, DEPTH);
    walk_chain("circular", stack, stack + FRAME_BYTES, DEPTH);
    walk_chain("own frame", stack, stack + (FRAMES - 1) * FRAME_BYTES, DEPTH);
    walk_chain("far off", stack, 0xfee00000, DEPTH);
    walk_chain("unmapped", USER_PAGES, USER_PAGES + USER_BYTES, DEPTH);
    walk_chain("half mapped", USER_PAGES, USER_PAGES + USER_BYTES - 4, DEPTH);
    walk_chain("far table", FAR_PAGES, 0, DEPTH);

    /* As in xv6, main has a stale EBP, and -1 to return to. */
    walk_chain(0, stack, 0x1234, DEPTH);
    user_memory[(FRAMES - 1) * FRAME_BYTES / 4 + 1] = ~0U;
    walk("first of a thread", (struct pcsamp_interrupted){0x1000, USER_CS, stack, stack, 0}, DEPTH);
}

/* Built without frame pointers, so that only the table finds its callers. */
__attribute__((noinline)) static int walk_from_here(int levels)
{
    struct pcsamp_interrupted here = {0, KERNEL_CS, 0, 0, 0};
    volatile char padding[FRAME_PADDING];

    padding[0] = 0;
    if (levels > 0)
        return walk_from_here(levels - 1) + padding[0];
    __asm__ volatile("1: movl $1b, %0; movl %%esp, %1" : "=r"(here.eip), "=r"(here.esp));
    walk("own stack", here, DEPTH);
    return padding[0];
}

static void walk_through_entries(void)
{
    extern char start[], interrupt_entry[], on_another_stack[];
    struct pcsamp_interrupted from = {(pcsamp_word)interrupt_entry, KERNEL_CS, stack, 0, 0};

    /* Looked up at minus one, this PC would be outside the entry routine. */
    user_memory[0] = (pcsamp_word)start;
    user_memory[1] = KERNEL_CS;
    walk("interrupt", from, DEPTH);
    user_memory[1] = USER_CS;
    walk("interrupt from ring 3", from, DEPTH);

    from.eip = (pcsamp_word)on_another_stack;
    from.esp = stack + 4;
    user_memory[0] = (pcsamp_word)start + 1;
    user_memory[1] = stack + 4;
    walk("another stack", from, DEPTH);
}

static pcsamp_word random_word(void)
{
    static pcsamp_word state = 1;

    state ^= state << 13;
    state ^= state >> 17;
    return state ^= state << 5;
}

/* Mostly near the edges of what is mapped, and in code that has rules. */
static pcsamp_word random_address(void)
{
    extern char start[];
    const pcsamp_word places[] = {stack, stack + USER_BYTES, FAR_PAGES, 0, random_word()};
    pcsamp_word choice = random_word() % 8;

    if (choice >= 5)
        return (pcsamp_word)start + random_word() % 6000;
    return places[choice] + (random_word() % 64 - 32) * (random_word() % 8 ? 4 : 1);
}

static void walk_at_random(void)
{
    unsigned deepest = 0;

    for (int i = 0; i < RANDOM_WALKS; i++) {
        const pcsamp_word scratch[3] = {random_address(), random_address(), random_address()};

        for (int word = 0; word < 4; word++)
            user_memory[(random_word() % 64 - 32) % (USER_BYTES / 4)] = random_address();
        walk(0,
             (struct pcsamp_interrupted){random_address(), i % 4 ? KERNEL_CS : USER_CS,
                                         random_address(), random_address(), i % 3 ? scratch : 0},
             DEPTH);
        deepest = record.depth > deepest ? record.depth : deepest;
    }
    print("random", callers[DEPTH], deepest);
}

static void probe(void)
{
    pcsamp_word cr2 = 0x12345678;

    __asm__ volatile("movl %0, %%cr2" : : "r"(cr2));
    print("probe", (unsigned)pcsamp_memory_probe(USER_PAGES),
          (unsigned)pcsamp_memory_probe(USER_PAGES + USER_BYTES));
    __asm__ volatile("movl %%cr2, %0" : "=r"(cr2));
    print("cr2 and idt", cr2, read_idtr().base);
}

void kernel_main(void);

void kernel_main(void)
{
    extern char OFFSET[];
    enum layout layout = *(enum layout *)(OFFSET + LAYOUT_ADDRESS);

    paging_start(layout);
    stack = layout == PAGING_OFF ? (pcsamp_word)user_memory : USER_PAGES;
    probe();
    print("stale blocks", pcsamp_unwind_prepare(0, 0, 0), 0);
    walk_chains();
    walk_through_entries();
    walk_from_here(3);
    walk_at_random();

    pcsamp_unwind_prepare(0, (char *)stack, (char *)stack + 3 * FRAME_BYTES);
    walk_chain("bounded", stack, 0, DEPTH);

    pcsamp_unwind_prepare(0, 0, 0);
    paging_switch();
    walk_chain("switched", stack, 0, DEPTH);
    port_write(EXIT_PORT, 0);
}
