/* Functions that raise the stack pointer, and jump back into main or to its start. Each of the three
 * does so in turn, from BELOW bytes under the place where main had the stack pointer. */
.macro function name
	.globl	\name
	.type	\name, @function
\name:
.endm

	.text
	.code32
	.long	0x1badb002, 0, -0x1badb002
function _start
	movl	$0x90000, %esp
	movl	$10, %ebx
	call	main
	outb	%al, $0xf4
	.size	_start, . - _start

function main
	movl	%esp, %esi
	movl	%esp, %ebp
	movl	$.Lagain, %edi
	movb	$0xff, %al
	outb	%al, $0x21
.Lagain:
	movl	$1000, %ecx
1:	loop	1b
	call	work
	decl	%ebx
	jz	2f
	subl	$BELOW, %esp
	call	outer
2:	xorl	%eax, %eax
	ret
	.size	main, . - main

function work
	ret
	.size	work, . - work

function outer
	call	*turns(, %ebx, 4)
	.size	outer, . - outer

.irp name, first, second, third
function \name
	JUMP_BACK
	.size	\name, . - \name
.endr

turns:	.long	0, first, second, third, third, second, first, second, first, third
