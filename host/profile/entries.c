#include "profile/entries.h"

#include "program/code_mode.h"

static bool repeats(const Instruction *instruction)
{
    return g_str_has_prefix(instruction->text, "rep") && !strstr(instruction->text, "ret");
}

bool first_instruction_counts_calls(const Code *code)
{
    const Symbol *symbol = code->origin;

    /* Other code falls into a label, and jumps to the parts that the compiler split off. */
    if (!code->module || !code->bytes || symbol->is_label || strstr(symbol->name, ".cold"))
        return false;

    const Program *program = code->module->program;
    g_autoptr(GArray) instructions =
        program_disassemble(program, symbol_section(program, symbol), code->address, code->size);
    for (guint i = 0; i < instructions->len; i++) {
        const Instruction *instruction = &g_array_index(instructions, Instruction, i);
        bool loops = instruction->has_target && instruction->target == code->address &&
                     !strstr(instruction->text, "call");

        if (loops || (i == 0 && repeats(instruction)))
            return false;
    }
    return true;
}
