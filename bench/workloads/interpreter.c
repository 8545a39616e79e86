/* The deep realistic workload: a small Lisp that reads a script and walks its tree. As in any
 * interpreter, the C stack grows with the script's, through several different functions. */
#include <stdlib.h>
#include <string.h>

#include "workloads.h"

enum {
    CELLS = 1 << 14,
    NAME_BYTES = 12,
    EXPECTED_ANSWER = 21 + 2 + 1
};

/* The 8th Fibonacci number, the ways to place 4 queens, and the least of a sorted list. */
static const char script[] =
    "(def fib (fn (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))"
    "(def safe (fn (q d qs) (if qs (if (= q (car qs)) () (if (= (+ q d) (car qs)) ()"
    "  (if (= (- q d) (car qs)) () (safe q (+ d 1) (cdr qs))))) 1)))"
    "(def try (fn (q left qs) (if (= q 0) 0"
    "  (+ (if (safe q 1 qs) (queens (- left 1) (cons q qs)) 0) (try (- q 1) left qs)))))"
    "(def queens (fn (left qs) (if (= left 0) 1 (try 4 left qs))))"
    "(def put (fn (x xs) (if xs (if (< x (car xs)) (cons x xs) (cons (car xs) (put x (cdr xs))))"
    "  (cons x ()))))"
    "(def sort (fn (xs) (if xs (put (car xs) (sort (cdr xs))) ())))"
    "(+ (+ (fib 8) (queens 4 ())) (car (sort (quote (7 3 9 1 8 2 6 5 4)))))";

typedef struct cell Cell; /* NULL is the empty list, and false */
typedef Cell *Builtin(Cell *arguments, Cell *scope);

struct cell {
    enum {
        NUMBER,
        SYMBOL,
        PAIR,
        CLOSURE,
        PRIMITIVE,
        SPECIAL_FORM /* is given its arguments unevaluated */
    } kind;
    union {
        int number;
        char name[NAME_BYTES];
        struct {
            Cell *head, *tail; /* of a closure: its text and its scope */
        };
        Builtin *builtin;
    };
};

static Cell heap[CELLS];
static unsigned cells_used;
static Cell *symbols, *globals;
static const char *cursor;

static Cell *allocate(Cell contents)
{
    if (cells_used == CELLS)
        exit(1);
    heap[cells_used] = contents;
    return &heap[cells_used++];
}

static Cell *pair(Cell *head, Cell *tail)
{
    return allocate((Cell){PAIR, .head = head, .tail = tail});
}

static Cell *number(int value)
{
    return allocate((Cell){NUMBER, .number = value});
}

static Cell *second(const Cell *list)
{
    return list->tail->head;
}

static Cell *intern(const char *name, size_t length)
{
    Cell symbol = {SYMBOL, .name = ""};

    memcpy(symbol.name, name, length);
    for (Cell *known = symbols; known; known = known->tail)
        if (strcmp(known->head->name, symbol.name) == 0)
            return known->head;
    symbols = pair(allocate(symbol), symbols);
    return symbols->head;
}

static Cell *read_expression(void);

static Cell *read_list(void)
{
    cursor += strspn(cursor, " ");
    if (*cursor == ')') {
        cursor++;
        return NULL;
    }

    Cell *head = read_expression();
    return pair(head, read_list());
}

static Cell *read_expression(void)
{
    const char *word = cursor;

    if (*word == '(') {
        cursor++;
        return read_list();
    }
    cursor += strcspn(word, " ()");
    return *word >= '0' && *word <= '9' ? number(atoi(word))
                                        : intern(word, (size_t)(cursor - word));
}

static Cell *binding_in(Cell *scope, const Cell *symbol)
{
    while (scope && scope->head->head != symbol)
        scope = scope->tail;
    return scope ? scope->head : NULL;
}

static Cell *look_up(const Cell *symbol, Cell *scope)
{
    Cell *local = binding_in(scope, symbol);

    return (local ? local : binding_in(globals, symbol))->tail;
}

static Cell *evaluate(Cell *expression, Cell *scope);

static Cell *evaluate_each(Cell *list, Cell *scope)
{
    if (!list)
        return NULL;

    Cell *head = evaluate(list->head, scope);
    return pair(head, evaluate_each(list->tail, scope));
}

static Cell *apply(const Cell *closure, const Cell *arguments)
{
    Cell *scope = closure->tail;

    for (Cell *name = closure->head->head; name; name = name->tail, arguments = arguments->tail)
        scope = pair(pair(name->head, arguments->head), scope);
    return evaluate(second(closure->head), scope);
}

static Cell *evaluate(Cell *expression, Cell *scope)
{
    if (!expression || expression->kind == NUMBER)
        return expression;
    if (expression->kind == SYMBOL)
        return look_up(expression, scope);

    Cell *function = evaluate(expression->head, scope);
    if (function->kind == SPECIAL_FORM)
        return function->builtin(expression->tail, scope);

    Cell *arguments = evaluate_each(expression->tail, scope);
    return function->kind == CLOSURE ? apply(function, arguments)
                                     : function->builtin(arguments, scope);
}

#define BUILTIN(name) static Cell *name(Cell *arguments, __attribute__((unused)) Cell *scope)

BUILTIN(define)
{
    globals = pair(pair(arguments->head, evaluate(second(arguments), scope)), globals);
    return NULL;
}

BUILTIN(choose)
{
    return evaluate(second(evaluate(arguments->head, scope) ? arguments : arguments->tail), scope);
}

BUILTIN(enclose)
{
    return allocate((Cell){CLOSURE, .head = arguments, .tail = scope});
}

BUILTIN(quote)
{
    return arguments->head;
}

BUILTIN(add)
{
    return number(arguments->head->number + second(arguments)->number);
}

BUILTIN(subtract)
{
    return number(arguments->head->number - second(arguments)->number);
}

BUILTIN(less)
{
    return arguments->head->number < second(arguments)->number ? arguments : NULL;
}

BUILTIN(equal)
{
    return arguments->head->number == second(arguments)->number ? arguments : NULL;
}

BUILTIN(cons)
{
    return pair(arguments->head, second(arguments));
}

BUILTIN(car)
{
    return arguments->head->head;
}

BUILTIN(cdr)
{
    return arguments->head->tail;
}

static void bind_builtin(const char *name, Cell builtin)
{
    globals = pair(pair(intern(name, strlen(name)), allocate(builtin)), globals);
}

static void start_afresh(void)
{
    static const struct {
        const char *name;
        Cell value;
    } builtins[] = {
        {"def", {SPECIAL_FORM, .builtin = define}}, {"if", {SPECIAL_FORM, .builtin = choose}},
        {"fn", {SPECIAL_FORM, .builtin = enclose}}, {"quote", {SPECIAL_FORM, .builtin = quote}},
        {"+", {PRIMITIVE, .builtin = add}},         {"-", {PRIMITIVE, .builtin = subtract}},
        {"<", {PRIMITIVE, .builtin = less}},        {"=", {PRIMITIVE, .builtin = equal}},
        {"cons", {PRIMITIVE, .builtin = cons}},     {"car", {PRIMITIVE, .builtin = car}},
        {"cdr", {PRIMITIVE, .builtin = cdr}},
    };

    cells_used = 0;
    symbols = globals = NULL;
    for (size_t i = 0; i < sizeof builtins / sizeof *builtins; i++)
        bind_builtin(builtins[i].name, builtins[i].value);
}

void interpreter_round(void)
{
    const Cell *answer = NULL;

    start_afresh();
    for (cursor = script; *cursor;)
        answer = evaluate(read_expression(), NULL);
    if (!answer || answer->number != EXPECTED_ANSWER)
        exit(1);
}
