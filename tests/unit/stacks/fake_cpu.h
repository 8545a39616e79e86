/* A 32-bit CPU that stands in for QEMU under the shadow stacks. Its functions are named by letters:
 * each begins at code('a'), code('b') and so on, and an instruction has INSTRUCTION bytes. */
#ifndef STACKS_FAKE_CPU_H
#define STACKS_FAKE_CPU_H

#include "plugin/stacks/contexts.h"
#include "plugin/stacks/flow.h"

enum {
    FUNCTION_BYTES = 0x400,
    INSTRUCTION = 4,
    WORD = 4,
    MEMORY_BYTES = 1 << 16,
    KERNEL_CS = 8,
    USER_CS = 0x1b,
    FLAGS = 0x202,
    KERNEL_STACK = 0x2000
};

typedef struct {
    uint32_t ip, sp;
    bool is_user;
} Place;

static struct {
    Place at;
    uint32_t cr3;
    bool has_loaded_sp, hides_memory, tells_of_traps;
    char interrupt; /* the handler that comes after the next instruction, or 0 */
    uint8_t memory[MEMORY_BYTES];
    GHashTable *blocks;
    Stack stack;
} cpu;

/* ---- What the plugin asks of QEMU and of its blocks ---- */

uint64_t qemu_register(Register which)
{
    const uint64_t values[REGISTER_COUNT] = {
        [REGISTER_SP] = cpu.at.sp, [REGISTER_CR0] = 0x80000001, [REGISTER_CR3] = cpu.cr3};

    return values[which];
}

bool qemu_has_registers(void)
{
    return true;
}

bool qemu_has_memory(void)
{
    return !cpu.hides_memory;
}

bool qemu_read_memory(uint64_t address, void *bytes, size_t size)
{
    if (cpu.hides_memory || address + size > MEMORY_BYTES)
        return false;
    memcpy(bytes, cpu.memory + address, size);
    return true;
}

bool qemu_tells_of_traps(void)
{
    return cpu.tells_of_traps;
}

unsigned qemu_plugin_mem_size_shift(uint32_t access G_GNUC_UNUSED)
{
    return 2;
}

static void *key_of(uint64_t address, Flow flow, bool loads_sp, bool is_user)
{
    return GSIZE_TO_POINTER(address << 8 | (unsigned)flow << 2 | (unsigned)loads_sp << 1 | is_user);
}

const Block *block_call_before(const Block *block)
{
    return g_hash_table_lookup(
        cpu.blocks, key_of(block->address - INSTRUCTION, FLOW_CALL, false, block->is_user));
}

void block_note_plain_jump(Block *block)
{
    block->ends_no_call = true;
}

/* ---- The CPU ---- */

static uint32_t code(char name)
{
    return (uint32_t)name * FUNCTION_BYTES;
}

/* Of one instruction, here. Every jump and call is indirect. */
static Block *block_here(Flow flow, bool loads_sp)
{
    void *key = key_of(cpu.at.ip, flow, loads_sp, cpu.at.is_user);
    Block *block = g_hash_table_lookup(cpu.blocks, key);

    if (block)
        return block;
    block = g_malloc0(sizeof *block + 2 * sizeof *block->offsets);
    g_hash_table_insert(cpu.blocks, key, block);
    *block = (Block){.address = cpu.at.ip,
                     .end = cpu.at.ip + INSTRUCTION,
                     .target = NOWHERE,
                     .length = 1,
                     .flow = (uint8_t)flow,
                     .loads_sp = loads_sp,
                     .is_user = cpu.at.is_user,
                     .bits = 32,
                     .selector = cpu.at.is_user ? USER_CS : KERNEL_CS,
                     .ends_in_int = flow == FLOW_TRAP,
                     .site = block};
    block->offsets[1] = INSTRUCTION;
    if (cpu.at.ip % FUNCTION_BYTES == 0) {
        block->triggers = PCSAMP_TRIGGER_FUNCTION;
        block->function_size = FUNCTION_BYTES;
    }
    block->start = block_here(FLOW_ON, false);
    return block;
}

static void push(uint32_t word)
{
    cpu.at.sp -= WORD;
    memcpy(cpu.memory + cpu.at.sp, &word, WORD);
}

static uint32_t pop(void)
{
    uint32_t word;

    memcpy(&word, cpu.memory + cpu.at.sp, WORD);
    cpu.at.sp += WORD;
    return word;
}

static void push_frame(Place place)
{
    if (place.is_user) {
        push(0);
        push(place.sp);
    }
    push(FLAGS);
    push(place.is_user ? USER_CS : KERNEL_CS);
    push(place.ip);
}

static void deliver(char handler)
{
    Place interrupted = cpu.at;

    cpu.at = (Place){code(handler), interrupted.is_user ? KERNEL_STACK : interrupted.sp, false};
    push_frame(interrupted);
    if (cpu.tells_of_traps)
        cpu.stack.step.traps++;
}

static const Block *begin_instruction(Flow flow)
{
    const Block *block = block_here(flow, cpu.has_loaded_sp);

    cpu.has_loaded_sp = false;
    cpu.at.ip += INSTRUCTION;
    if (flow_is_far(flow))
        stack_see_far_transfer(&cpu.stack, block);
    return block;
}

static void end_instruction(const Block *block)
{
    if (cpu.interrupt)
        deliver(cpu.interrupt);
    cpu.interrupt = 0;
    cpu.stack.step.block = block;
    cpu.stack.step.begun = 1;
    flow_follow(&cpu.stack, block_here(FLOW_ON, false));
}

/* As a part of the next instruction's block. */
static void load_sp(uint32_t sp)
{
    cpu.at.sp = sp;
    cpu.has_loaded_sp = true;
}

static void nop(void)
{
    end_instruction(begin_instruction(FLOW_ON));
}

static void call(char function)
{
    const Block *block = begin_instruction(FLOW_CALL);

    stack_see_access(&cpu.stack, block, 0, cpu.at.sp - WORD);
    push(cpu.at.ip);
    cpu.at.ip = code(function);
    end_instruction(block);
}

static void ret(void)
{
    const Block *block = begin_instruction(FLOW_RETURN);

    stack_see_access(&cpu.stack, block, 0, cpu.at.sp);
    cpu.at.ip = pop();
    end_instruction(block);
}

static void jump(uint32_t address)
{
    const Block *block = begin_instruction(FLOW_JUMP);

    cpu.at.ip = address;
    end_instruction(block);
}

static void jump_to_tss(Place place)
{
    const Block *block = begin_instruction(FLOW_FAR_JUMP);

    cpu.at = place;
    end_instruction(block);
}

static void load_cr3(uint32_t cr3)
{
    cpu.cr3 = cr3;
    end_instruction(begin_instruction(FLOW_REMAP));
}

static void system_call(char handler)
{
    const Block *block = begin_instruction(FLOW_TRAP);

    deliver(handler);
    end_instruction(block);
}

static void iret(void)
{
    const Block *block = begin_instruction(FLOW_TRAP_RETURN);

    cpu.at.ip = pop();
    cpu.at.is_user = pop() == USER_CS;
    pop();
    if (cpu.at.is_user)
        cpu.at.sp = pop();
    end_instruction(block);
}

static void iret_to(Place place)
{
    push_frame(place);
    iret();
}

/* Where the code goes on after the next instruction. */
static Place next_place(void)
{
    return (Place){cpu.at.ip + INSTRUCTION, cpu.at.sp, cpu.at.is_user};
}

static void power_on(void)
{
    cpu.blocks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    cpu.at = (Place){code('m'), KERNEL_STACK + 0x1000, false};
    settings.run.depth = PCSAMP_DEPTH_MAX;
    stack_start(&cpu.stack, block_here(FLOW_ON, false));
}

#endif
