/* Calls each routine of no_cfi.S. */
#include <cpu.h>

enum {
    VECTOR = 0x40,
    ROUNDS = 30000
};

void pushing(void), framed(void), passing_arguments(void), finding_itself(void), branching(void);
void trap_stub(void), switching(void), leaf(void);

static volatile unsigned sink;

void leaf(void)
{
    for (int turn = 0; turn < 3; turn++)
        sink++;
}

int main(void)
{
    set_intr_gate(VECTOR, trap_stub);
    for (int round = 0; round < ROUNDS; round++) {
        pushing();
        framed();
        passing_arguments();
        finding_itself();
        branching();
        __asm__ volatile("int %0" : : "i"(VECTOR) : "memory");
#ifdef SWITCHING
        switching();
#endif
    }
    return 0;
}
