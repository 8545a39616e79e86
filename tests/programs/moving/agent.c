/* An OProfile agent, in C89, that names code which it builds in one place and runs in another. */
#include <assert.h>
#include <opagent.h>
#include <string.h>

enum {
    NEAR = 0x380000,
    FAR = 0x390000,
    LONG_BYTES = 5000, /* several packets, across a page boundary */
    LONG_LINES = 200
};

/* mov $2000000, %ecx; 1: dec %ecx; jnz 1b; ret */
static const unsigned char spin[] = {0xb9, 0x80, 0x84, 0x1e, 0x00, 0x49, 0x75, 0xfd, 0xc3};
static unsigned char staging[LONG_BYTES];

static void write_and_run(op_agent_t agent, const char *name, unsigned long vma, unsigned size,
                          const struct debug_line_info *lines, size_t line_count)
{
    memset(staging, 0x90, size);
    memcpy(staging + size - sizeof spin, spin, sizeof spin);
    memcpy((void *)vma, staging, size);
    assert(op_write_native_code(agent, name, vma, staging, size) == 0);
    assert(op_write_debug_line_info(agent, staging, line_count, lines) == 0);
    memset(staging, 0, size);
    ((void (*)(void))vma)();
}

int main(void)
{
    static const struct debug_line_info short_lines[] = {{NEAR, 10, "short.js"},
                                                         {NEAR + 5, 7, "inlined.js"}};
    static struct debug_line_info long_lines[LONG_LINES];
    op_agent_t agent = op_open_agent();
    unsigned i;

    assert(agent && op_major_version() == 1 && op_minor_version() == 0);
    assert(op_write_native_code(0, "x", NEAR, spin, 1) == -1 && op_close_agent(0) == -1);
    assert(op_unload_native_code(agent, 1234) == 0);
    assert(op_write_native_code(agent, "empty", NEAR, spin, 0) == 0);
    assert(PCsamp_code_load(0, spin, 1) == PCSAMP_ERROR_ARGUMENT);
    assert(PCsamp_code_load("wraps", (void *)-4, 5) == PCSAMP_ERROR_ARGUMENT);
    assert(PCsamp_code_load("unmapped", (void *)0x70000000, 16) == 0);

    for (i = 0; i < LONG_LINES; i++) {
        long_lines[i].vma = FAR + 25 * i;
        long_lines[i].lineno = 1000 + i;
        long_lines[i].filename = "long.js";
    }
    write_and_run(agent, "short <one>", NEAR, sizeof spin, short_lines, 2);
    write_and_run(agent, "long", FAR, LONG_BYTES, long_lines, LONG_LINES);
    write_and_run(agent, "neighbour", NEAR + 64, sizeof spin, 0, 0);
    return op_close_agent(agent);
}
