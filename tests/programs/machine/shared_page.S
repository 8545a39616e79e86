/* Linked with -N and nothing else, so that its data lies in its one page of code. It counts a
 * global up to COUNT, and exits with the base of CS in units of 16 MiB, unless it is told to do
 * more. */
#include <params.h>

#define CS_BASE_HIGH (0x56854 + 0x10 + 7)

	.globl	_start
_start:	movl	$0x3ffff0, %esp
1:	incl	counter
	cmpl	$COUNT, counter
	jb	1b
	movzbl	CS_BASE_HIGH, %eax
#if defined RUN_DATA
	call	code_in_data
#elif defined REWRITE_CODE
	movb	$42, 2f + 1
	jmp	2f
2:	movb	$41, %al
#elif defined OWN_PAGING
	movl	%cr3, %ecx
	movl	%ecx, %cr3
#endif
	movl	$TUTOR_EXIT_MAGIC, %edx
	int	$3

	.data
counter:
	.long	0
code_in_data:
	incl	%eax
	ret
