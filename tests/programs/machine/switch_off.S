/* A kernel that writes VALUE to PORT in its sixth instruction, and would then run on for ever. */
	.text
	.code32
	.globl	_start
	.long	0x1badb002, 0, -0x1badb002
_start:	movw	$0x80, %dx
	outb	%al, %dx
	nop
	movw	$PORT, %dx
	movw	$VALUE, %ax
	outw	%ax, %dx
too_late:
	jmp	too_late
