/* Makes QEMU's interrupt controller forget a UART's request when the UART withdraws it.
 *
 * An 8259 takes a request on a rising edge, and drops it if the line falls first. QEMU's keeps it,
 * so a handler that turns the transmit interrupt on and off again is entered for ever. Making the
 * IRQ level-triggered would do the same to a handler that leaves the line high. So the debug
 * registers trap each access to IER and IIR, and the IRQ is level-triggered just for a moment.
 *
 * The traps need Tutor's own gate. pcsamp asks for them only if the program keeps Tutor's tables,
 * and the library's set_intr_gate ends them once the program has taken that gate. */
#include <serial.h>

#define PIC_COMMAND          0x20
#define PIC_READ_REQUESTS    0x0a
#define PIC_LEVEL_TRIGGERED  0x4d0	/* a port with a bit for each IRQ */
#define CR4_PORT_BREAKPOINTS 8
#define DR7_FOUR_PORTS       0x222200aa	/* DR0 to DR3 are enabled, and each names one port */
#define DR6_COM1             0x3	/* DR0 or DR1 was hit */
#define DR6_COM2             0xc

.macro	load value, register
	movl	$\value, %eax
	movl	%eax, \register
.endm

	.cfi_sections .debug_frame
	.text

	.globl	uart_watch_start
	.type	uart_watch_start, @function
uart_watch_start:
	.cfi_startproc
	movl	%cr4, %eax
	orl	$CR4_PORT_BREAKPOINTS, %eax
	movl	%eax, %cr4
	load	(COM1_BASE+UART_IER), %dr0
	load	(COM1_BASE+UART_IIR), %dr1
	load	(COM2_BASE+UART_IER), %dr2
	load	(COM2_BASE+UART_IIR), %dr3
	load	DR7_FOUR_PORTS, %dr7
	ret
	.cfi_endproc
	.size	uart_watch_start, . - uart_watch_start

/* Vector 1 comes here first. It is one signal frame with no C in it, so gdb steps through it. */
	.globl	uart_watch_trap
	.type	uart_watch_trap, @function
uart_watch_trap:
	.cfi_startproc
	.cfi_signal_frame
	.cfi_def_cfa_offset 12
	.cfi_offset %eip, -12
	pushal
	.cfi_adjust_cfa_offset 32
	.cfi_remember_state
	movl	%dr6, %ecx
	load	0, %dr6
	movb	$1 << COM1_IRQ, %bl
	movl	$COM1_BASE + UART_IER, %esi
	testb	$DR6_COM1, %cl
	jnz	1f
	movb	$1 << COM2_IRQ, %bl
	movl	$COM2_BASE + UART_IER, %esi
	testb	$DR6_COM2, %cl
	jnz	1f
	popal				/* it is the program's own exception */
	.cfi_adjust_cfa_offset -32
	jmp	tutor_debug_stub
	.cfi_restore_state

1:	movb	$PIC_READ_REQUESTS, %al
	outb	%al, $PIC_COMMAND
	inb	$PIC_COMMAND, %al
	testb	%bl, %al
	jz	2f			/* no request is waiting */

	load	0, %dr7
	movl	$PIC_LEVEL_TRIGGERED, %edx
	inb	%dx, %al
	movb	%al, %bh
	orb	%bl, %al
	outb	%al, %dx
	xchgl	%esi, %edx
	inb	%dx, %al
	.rept	2			/* any change of IER makes the UART drive its line again */
	xorb	$UART_IER_RLSI, %al
	outb	%al, %dx
	.endr
	xchgl	%esi, %edx
	movb	%bh, %al
	outb	%al, %dx
	load	DR7_FOUR_PORTS, %dr7

2:	popal
	.cfi_adjust_cfa_offset -32
	iret
	.cfi_endproc
	.size	uart_watch_trap, . - uart_watch_trap
