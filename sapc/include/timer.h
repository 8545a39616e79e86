/* The 8254 timer. It counts down 1193182 times a second, and a count of 0 means 65536. */
#ifndef TIMER_H
#define TIMER_H

#define TIMER0_COUNT_PORT 0x40
#define TIMER2_COUNT_PORT 0x42
#define TIMER_CNTRL_PORT  0x43
#define TIMER0_IRQ        0

/* A control byte is one from each group below. */
#define TIMER0 0x00
#define TIMER1 0x40
#define TIMER2 0x80

#define TIMER_LATCH    0x00
#define TIMER_SET_LOW  0x10
#define TIMER_SET_HIGH 0x20
#define TIMER_SET_ALL  0x30 /* the low byte, then the high one */

#define TIMER_MODE_1SHOT       0x00
#define TIMER_MODE_1SHOT_GATE  0x02
#define TIMER_MODE_RATEGEN     0x04
#define TIMER_MODE_SQUAREWAVE  0x06
#define TIMER_MODE_STROBE      0x08
#define TIMER_MODE_STROBE_GATE 0x0a

#define TIMER_BINARY_COUNTER 0x00
#define TIMER_BCD_COUNTER    0x01

#endif
