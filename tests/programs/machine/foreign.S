/* A Multiboot kernel that knows nothing of pcsamp. It prints, works, and ends as it is told to. */
#define COM1 0x3f8
#define SCREEN 0xb8000

	.globl	_start
	.long	0x1badb002, 0, -0x1badb002
_start:	movl	$0x200000, %esp
#ifdef ON_SCREEN
	movl	$0x07690748, SCREEN + 20 * 160	/* "Hi" */
#else
	movw	$COM1, %dx
	movb	$'K', %al
	outb	%al, %dx
#endif
	call	busy
	movb	$STATUS, %al
#ifdef ON_SCREEN
	ud2
#endif
	outb	%al, $0xf4

busy:	movl	$20000000, %ecx
1:	decl	%ecx
	jnz	1b
	ret
