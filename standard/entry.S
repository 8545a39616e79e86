/* The first instruction of a standard C program, at 0x100100. */
#include "format/machine.h"

	.section .text.entry, "ax"
	.globl	_start
	.type	_start, @function
_start:
	.cfi_startproc
	.cfi_undefined %eip
	movl	TUTOR_STACK_END, %esp
	xorl	%ebp, %ebp
	call	__start_program
	.cfi_endproc
	.size	_start, . - _start
