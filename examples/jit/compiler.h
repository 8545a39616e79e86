/* Compiles an expression in x to an i386 function that sums it over x = 1 to n.
 * It knows numbers, x, parentheses, and | ^ & + - * with C's precedence. */
#ifndef COMPILER_H
#define COMPILER_H

enum {
    CODE_MAX = 256
};

typedef unsigned Sum(unsigned n);

/* The code can run at any address. */
typedef struct {
    unsigned char bytes[CODE_MAX];
    unsigned size;
    unsigned instructions, instructions_in_loop;
} Code;

/* Returns null, or what is wrong with the expression. */
const char *compile(const char *expression, Code *code);

#endif
