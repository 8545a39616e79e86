/* setjmp and longjmp, with unwind rules that hold at every instruction. */

/* Offsets in newlib's jmp_buf. */
#define SAVED_EBX 4
#define SAVED_ESI 16
#define SAVED_EDI 20
#define SAVED_EBP 24
#define SAVED_ESP 28
#define SAVED_EIP 32

	.text
	.globl	setjmp
	.type	setjmp, @function
setjmp:
	.cfi_startproc
	movl	4(%esp), %eax
	movl	%ebx, SAVED_EBX(%eax)
	movl	%esi, SAVED_ESI(%eax)
	movl	%edi, SAVED_EDI(%eax)
	movl	%ebp, SAVED_EBP(%eax)
	movl	%esp, SAVED_ESP(%eax)
	movl	(%esp), %edx
	movl	%edx, SAVED_EIP(%eax)
	xorl	%eax, %eax
	ret
	.cfi_endproc
	.size	setjmp, . - setjmp

/* Rebuilds setjmp's frame, and returns from that. */
	.globl	longjmp
	.type	longjmp, @function
longjmp:
	.cfi_startproc
	movl	4(%esp), %ecx
	movl	8(%esp), %eax
	cmpl	$1, %eax		/* 0 becomes 1 */
	adcl	$0, %eax
	movl	SAVED_EBX(%ecx), %ebx
	movl	SAVED_ESI(%ecx), %esi
	movl	SAVED_EDI(%ecx), %edi
	movl	SAVED_ESP(%ecx), %edx
	pushl	SAVED_EIP(%ecx)
	.cfi_adjust_cfa_offset 4
	popl	(%edx)
	.cfi_def_cfa %edx, 4
	movl	SAVED_EBP(%ecx), %ebp
	movl	%edx, %esp
	.cfi_def_cfa_register %esp
	ret
	.cfi_endproc
	.size	longjmp, . - longjmp
