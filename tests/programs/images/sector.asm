; A boot sector that copies a second section to where that was assembled for, and calls it.
	org	0x7c00
EXIT	equ	0xf4

start:	mov	si, section.moved.start
	mov	di, copied
	mov	cx, 16
	rep movsb
	call	heavy
	call	copied
	mov	al, 0
	out	EXIT, al

heavy:	mov	cx, 3000
.again:	loop	.again
	ret

section moved vstart=0x9000
copied:	mov	cx, 1000
inner:	loop	inner
	ret

section signature start=0x7dfe
	dw	0xaa55

section .bss
buffer:	resb	16
