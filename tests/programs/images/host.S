/* A kernel that calls two modules, which lie in memory already, and offers them a function. */
	.globl	_start, service
	.code32
	.long	0x1badb002, 0, -0x1badb002
_start:	movl	$0x200000, %esp
#ifdef __x86_64__
	movl	$0x301003, 0x300000		/* one page of 2 MiB each, for the first 8 MiB */
	movl	$0x302003, 0x301000
	.irp	page, 0, 1, 2, 3
	movl	$\page << 21 | 0x83, 0x302000 + 8 * \page
	.endr
	movl	$0x300000, %eax
	movl	%eax, %cr3
	movl	$0x20, %eax
	movl	%eax, %cr4
	movl	$0xc0000080, %ecx
	movl	$0x100, %eax
	xorl	%edx, %edx
	wrmsr
	movl	$0x80000011, %eax
	movl	%eax, %cr0
	lgdt	gdt
	ljmp	$8, $1f
gdt:	.word	15
	.long	gdt
	.word	0
	.quad	0x00209a0000000000
	.code64
#endif
1:	call	FIRST
	call	SECOND
	xorl	%eax, %eax
	outb	%al, $0xf4

service:
	ret
