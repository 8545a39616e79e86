/* Entries of the live interrupt descriptor table. */
#ifndef SAPC_GATE_H
#define SAPC_GATE_H

#include <cpu.h>
#include <gates.h>

/* `type` is GATE_INTGATE or GATE_TRAPGATE. Returns the gate, or NULL if the table has no such. */
Gate_descriptor *_sapc_set_gate(int n, IntHandler *handler, unsigned char type);

/* No header declares these: most kernels have their own, of various types. */
void set_trap_gate(int n, IntHandler *handler);
void debug_set_trap_gate(int n, IntHandler *handler, int debug);

#endif
