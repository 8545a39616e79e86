/* The 16550A serial ports. */
#ifndef _SERIAL_H
#define _SERIAL_H

#define COM1_BASE 0x3f8
#define COM2_BASE 0x2f8
#define COM3_BASE 0x3e8
#define COM4_BASE 0x2e8

#define COM1_IRQ 4
#define COM2_IRQ 3
#define COM3_IRQ 15
#define COM4_IRQ 14

/* Registers, as offsets from a base. */
#define UART_RX  0 /* read */
#define UART_TX  0 /* write */
#define UART_DLL 0 /* the divisor's low byte, while UART_LCR_DLAB is set */
#define UART_DLM 1 /* and its high byte */
#define UART_IER 1 /* interrupt enable */
#define UART_IIR 2 /* interrupt identity: read */
#define UART_FCR 2 /* FIFO control: write */
#define UART_LCR 3 /* line control */
#define UART_MCR 4 /* modem control */
#define UART_LSR 5 /* line status */
#define UART_MSR 6 /* modem status */
#define UART_SCR 7 /* scratch */

#define UART_IER_RDI  0x01 /* a byte has arrived */
#define UART_IER_THRI 0x02 /* there is room to send */
#define UART_IER_RLSI 0x04 /* the line status has changed */
#define UART_IER_MSI  0x08 /* the modem status has changed */

#define UART_IIR_NO_INT 0x01
#define UART_IIR_ID     0x06 /* masks the four causes below */
#define UART_IIR_MSI    0x00
#define UART_IIR_THRI   0x02
#define UART_IIR_RDI    0x04
#define UART_IIR_RLSI   0x06

#define UART_FCR_ENABLE_FIFO  0x01
#define UART_FCR_CLEAR_RCVR   0x02
#define UART_FCR_CLEAR_XMIT   0x04
#define UART_FCR_DMA_SELECT   0x08
#define UART_FCR_TRIGGER_MASK 0xc0
#define UART_FCR_TRIGGER_1    0x00
#define UART_FCR_TRIGGER_4    0x40
#define UART_FCR_TRIGGER_8    0x80
#define UART_FCR_TRIGGER_14   0xc0

#define UART_LCR_WLEN5  0x00
#define UART_LCR_WLEN6  0x01
#define UART_LCR_WLEN7  0x02
#define UART_LCR_WLEN8  0x03
#define UART_LCR_STOP   0x04 /* two stop bits */
#define UART_LCR_PARITY 0x08
#define UART_LCR_EPAR   0x10 /* even parity */
#define UART_LCR_SPAR   0x20 /* stick parity */
#define UART_LCR_SBC    0x40 /* send a break */
#define UART_LCR_DLAB   0x80 /* show the divisor */

#define UART_MCR_DTR  0x01
#define UART_MCR_RTS  0x02
#define UART_MCR_OUT1 0x04
#define UART_MCR_OUT2 0x08 /* connects the port's interrupt to the PIC */
#define UART_MCR_LOOP 0x10

#define UART_LSR_DR   0x01 /* a byte is waiting */
#define UART_LSR_OE   0x02 /* overrun */
#define UART_LSR_PE   0x04 /* parity error */
#define UART_LSR_FE   0x08 /* framing error */
#define UART_LSR_BI   0x10 /* break */
#define UART_LSR_THRE 0x20 /* there is room to send */
#define UART_LSR_TEMT 0x40 /* everything has been sent */

#define UART_MSR_DCTS      0x01 /* the low four bits report changes in the high four */
#define UART_MSR_DDSR      0x02
#define UART_MSR_TERI      0x04
#define UART_MSR_DDCD      0x08
#define UART_MSR_ANY_DELTA 0x0f
#define UART_MSR_CTS       0x10
#define UART_MSR_DSR       0x20
#define UART_MSR_RI        0x40
#define UART_MSR_DCD       0x80

#endif
