/* The parallel ports. */
#ifndef LP_H
#define LP_H

#define LPT1_BASE 0x378
#define LPT2_BASE 0x278
#define LPT1_IRQ  7

/* Registers, as offsets from a base. */
#define LP_DATA   0
#define LP_STATUS 1
#define LP_CNTRL  2

/* In LP_STATUS. */
#define LP_PBUSY    0x80 /* 0 while busy */
#define LP_PACK     0x40
#define LP_POUTPA   0x20 /* out of paper */
#define LP_PSELECD  0x10
#define LP_PERRORP  0x08 /* 0 on an error */
#define LP_PIRQSTAT 0x04

/* In LP_CNTRL. */
#define LP_PDIR    0x20 /* the data lines are inputs */
#define LP_PINTEN  0x10
#define LP_PSELECP 0x08
#define LP_PINITP  0x04
#define LP_PAUTOLF 0x02
#define LP_PSTROBE 0x01

#endif
