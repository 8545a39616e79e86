/* The two 8259 interrupt controllers. */
#ifndef PIC_H
#define PIC_H

#include "sapc_defs.h"

#define PIC_MASTER0 0x20 /* commands */
#define PIC_MASTER1 0x21 /* the mask of IRQ 0-7 */
#define PIC_SLAVE0  0xa0
#define PIC_SLAVE1  0xa1 /* the mask of IRQ 8-15 */

/* IRQ n arrives on vector n + IRQ_TO_INT_N_SHIFT. */
#define IRQ_TO_INT_N_SHIFT 0x20

#define OCW2         0x00
#define PIC_EOI      0x20 /* with OCW2 */
#define OCW3         0x08
#define PIC_READ_IRR 0x02 /* with OCW3 */
#define PIC_READ_ISR 0x03

SAPC_BEGIN_DECLS

/* Each changes one mask bit, and never that of the cascade, IRQ 2. */
void pic_enable_irq(int irq);
void pic_disable_irq(int irq);
/* Ends an interrupt at the master: for IRQ 0-7. */
void pic_end_int(void);
/* Ends an interrupt at both controllers: for IRQ 8-15. */
void pic_end_int2(void);

SAPC_END_DECLS

#endif
