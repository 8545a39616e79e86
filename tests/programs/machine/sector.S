/* A boot sector that prints, works, and ends with status 5. */
	.code16
	.globl	_start, busy
_start:	movw	$0x3f8, %dx
	movb	$'D', %al
	outb	%al, %dx
busy:	movl	$20000000, %ecx
1:	decl	%ecx
	jnz	1b
	movb	$5, %al
	outb	%al, $0xf4

	.org	510
	.byte	0x55, 0xaa
