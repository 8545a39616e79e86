/* From the first instruction to main, and back to Tutor. */
#include <params.h>

#include "format/machine.h"

typedef void Function(void);

/* From ld/sapc.ld; a script that replaces it may leave them out. */
__attribute__((weak)) extern Function *const __init_array_start[], *const __init_array_end[];
__attribute__((weak)) extern Function *const __fini_array_start[], *const __fini_array_end[];

Function sapc_start, sapc_run_program, sapc_call_main, sapc_heap_ran_out;
Function clr_bss, init_devio; /* the library has them for start-up code, in no header */
int main(int argc, char **argv);
/* A kernel or an assembly program brings start-up code of its own, under one of these names. */
Function _start;
__attribute__((weak)) Function startupc;
__attribute__((weak, alias("sapc_call_main"))) Function _startupc;

enum {
    MOST_DESTRUCTORS = 64
};

static struct {
    void (*destroy)(void *object);
    void *object;
} destructors[MOST_DESTRUCTORS];
static int destructor_count;
static char *no_arguments[1];

/* g++ calls this for each static object that has a destructor. */
int __cxa_atexit(void (*destroy)(void *), void *object, void *library) __attribute__((weak));

int __cxa_atexit(void (*destroy)(void *), void *object, void *library)
{
    (void)library;
    if (destructor_count == MOST_DESTRUCTORS)
        return -1;
    destructors[destructor_count].destroy = destroy;
    destructors[destructor_count++].object = object;
    return 0;
}

static void run_destructors(void)
{
    while (destructor_count > 0) {
        destructor_count--;
        destructors[destructor_count].destroy(destructors[destructor_count].object);
    }
    for (Function *const *next = __fini_array_end; next != __fini_array_start;)
        (*--next)();
}

void sapc_heap_ran_out(void)
{
    *(tutor_word *)TUTOR_HEAP_RAN_OUT = 1;
}

/* The _startupc of a program whose start-up code has no C half of that name. */
void sapc_call_main(void)
{
    if (startupc)
        startupc();
    else
        main(0, no_arguments);
}

void sapc_run_program(void)
{
    /* The compiler would assume that it knows which of these are the same function. */
    Function *volatile start = _start, *volatile start_in_c = _startupc;

    clr_bss();
    init_devio();
    for (Function *const *next = __init_array_start; next != __init_array_end; next++)
        (*next)();
    if (start != sapc_start)
        start();
    else if (start_in_c != sapc_call_main || startupc)
        start_in_c();
    else
        main(0, no_arguments);
    run_destructors();
    /* As in the lab, main's result is dropped: many a main returns nothing. */
    __asm__ volatile("int $3" : : "a"(0), "d"(TUTOR_EXIT_MAGIC));
}
