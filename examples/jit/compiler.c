/* One pass, by precedence climbing. x lives in EBX, the sum in ESI and each value in EAX; a left
 * operand waits on the stack. */
#include "compiler.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *next;
    const char *error;
    Code *code;
} Compiler;

/* Each leaves in EAX the result of EAX and ECX. */
static const struct Operator {
    char sign;
    int precedence;
    const char *instruction;
} operators[] = {
    {'|', 1, "\x09\xc8"}, {'^', 2, "\x31\xc8"}, {'&', 3, "\x21\xc8"},
    {'+', 4, "\x01\xc8"}, {'-', 4, "\x29\xc8"}, {'*', 5, "\x0f\xaf\xc1"},
};

static void emit_bytes(Compiler *compiler, const void *bytes, unsigned size)
{
    Code *code = compiler->code;

    if (code->size + size > CODE_MAX) {
        compiler->error = "it is too long";
        return;
    }
    memcpy(code->bytes + code->size, bytes, size);
    code->size += size;
}

static void emit(Compiler *compiler, const char *instruction)
{
    emit_bytes(compiler, instruction, strlen(instruction));
    compiler->code->instructions++;
}

static void emit_with_word(Compiler *compiler, const char *opcode, unsigned word)
{
    emit(compiler, opcode);
    emit_bytes(compiler, &word, sizeof word);
}

static char peek(Compiler *compiler)
{
    while (*compiler->next == ' ')
        compiler->next++;
    return *compiler->next;
}

static int take(Compiler *compiler, char character)
{
    if (peek(compiler) != character)
        return 0;
    compiler->next++;
    return 1;
}

static const struct Operator *take_operator(Compiler *compiler, int least_precedence)
{
    for (unsigned i = 0; i < sizeof operators / sizeof *operators; i++) {
        if (operators[i].precedence >= least_precedence && take(compiler, operators[i].sign))
            return &operators[i];
    }
    return 0;
}

static void compile_expression(Compiler *compiler, int least_precedence);

static void compile_operand(Compiler *compiler)
{
    if (take(compiler, 'x')) {
        emit(compiler, "\x89\xd8"); /* mov %ebx, %eax */
    } else if (isdigit(peek(compiler))) {
        unsigned number = 0;
        while (isdigit(*compiler->next))
            number = 10 * number + (unsigned)(*compiler->next++ - '0');
        emit_with_word(compiler, "\xb8", number); /* mov $number, %eax */
    } else if (take(compiler, '(')) {
        compile_expression(compiler, 1);
        if (!take(compiler, ')'))
            compiler->error = "a ) is missing";
    } else {
        compiler->error = "an operand is missing";
    }
}

static void compile_expression(Compiler *compiler, int least_precedence)
{
    const struct Operator *operation;

    compile_operand(compiler);
    while ((operation = take_operator(compiler, least_precedence))) {
        emit(compiler, "\x50"); /* push %eax */
        compile_expression(compiler, operation->precedence + 1);
        emit(compiler, "\x89\xc1"); /* mov %eax, %ecx */
        emit(compiler, "\x58");     /* pop %eax */
        emit(compiler, operation->instruction);
    }
}

const char *compile(const char *expression, Code *code)
{
    Compiler compiler = {expression, 0, code};

    code->size = code->instructions = 0;
    /* The frame pointer is what lets the sampler find this code's callers. */
    emit(&compiler, "\x55");         /* push %ebp */
    emit(&compiler, "\x89\xe5");     /* mov %esp, %ebp */
    emit(&compiler, "\x53");         /* push %ebx */
    emit(&compiler, "\x56");         /* push %esi */
    emit(&compiler, "\x8b\x5d\x08"); /* mov 8(%ebp), %ebx */
    emit(&compiler, "\x31\xf6");     /* xor %esi, %esi */

    const unsigned loop = code->size, before_loop = code->instructions;
    compile_expression(&compiler, 1);
    emit(&compiler, "\x01\xc6");                                    /* add %eax, %esi */
    emit(&compiler, "\x4b");                                        /* dec %ebx */
    emit_with_word(&compiler, "\x0f\x85", loop - (code->size + 6)); /* jnz loop */
    code->instructions_in_loop = code->instructions - before_loop;

    emit(&compiler, "\x89\xf0"); /* mov %esi, %eax */
    emit(&compiler, "\x5e");     /* pop %esi */
    emit(&compiler, "\x5b");     /* pop %ebx */
    emit(&compiler, "\x5d");     /* pop %ebp */
    emit(&compiler, "\xc3");     /* ret */
    return !compiler.error && peek(&compiler) ? "an operator is missing" : compiler.error;
}
