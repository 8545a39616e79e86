/* An entry of the interrupt descriptor table. */
#ifndef GATES_H
#define GATES_H

typedef struct desc_struct {
    unsigned short addr_lo;
    unsigned short selector;
    unsigned char zero;
    unsigned char flags;
    unsigned short addr_hi;
} Gate_descriptor;

#define GATE_P          0x80 /* present */
#define GATE_DPL_KERNEL 0x00
#define GATE_INTGATE    0x0e /* turns interrupts off on entry */
#define GATE_TRAPGATE   0x0f /* leaves them as they are */

#endif
