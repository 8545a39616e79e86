/* The first instruction of a program that `pcsamp cc` links, at 0x100100. */

#define STACK_TOP 0x3ffff0

	.cfi_sections .debug_frame
	.text

	.weak	_start			/* a program in assembly has its own */
	.type	_start, @function
	.globl	sapc_start
	.type	sapc_start, @function
_start:
sapc_start:
	.cfi_startproc
	.cfi_undefined %eip
	movl	$STACK_TOP, %esp
	xorl	%ebp, %ebp
	call	sapc_run_program
	.cfi_endproc
	.size	sapc_start, . - sapc_start
	.size	_start, . - sapc_start
