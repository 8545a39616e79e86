/* The two doors between Tutor and the program: tutor_go into it, and a trap back out. */
#include "tutor.h"

/* Bit N is set if the CPU pushes an error code for exception N. */
#define VECTORS_WITH_ERROR_CODE 0x27d00

/* Tells an unwinder that the CPU's EIP, CS and EFLAGS lie that far above ESP. */
.macro	interrupt_frame_at offset
	.cfi_def_cfa_offset \offset + 12
	.cfi_offset %eip, -12
.endm

	.cfi_sections .debug_frame
	.text

	.globl	tutor_go
	.type	tutor_go, @function
tutor_go:
	.cfi_startproc
	.cfi_undefined %eip
	movl	4(%esp), %eax
	movl	$TUTOR_STACK_TOP + 4, %esp
	xorl	%ebp, %ebp
	sti
	call	*%eax
	xorl	%edx, %edx		/* not an exit(N) */
	int	$3
	.cfi_endproc
	.size	tutor_go, . - tutor_go

	.balign	TRAP_STUB_BYTES
	.globl	tutor_trap_stubs
	.type	tutor_trap_stubs, @function
tutor_trap_stubs:
	.cfi_startproc
	.cfi_signal_frame
	.set	.Lvector, 0
	.rept	TRAP_VECTORS
	.if	.Lvector == 1
	interrupt_frame_at 0
	jmp	uart_watch_trap
	.globl	tutor_debug_stub
tutor_debug_stub:
	.endif
	.if	.Lvector >= 32 || !(VECTORS_WITH_ERROR_CODE >> (.Lvector % 32) & 1)
	interrupt_frame_at 0
	pushl	$0
	.endif
	interrupt_frame_at 4
	pushl	$.Lvector
	interrupt_frame_at 8
	jmp	.Lsave_registers
	.balign	TRAP_STUB_BYTES
	.set	.Lvector, .Lvector + 1
	.endr

.Lsave_registers:
	pushal
	interrupt_frame_at 40
	movl	%esp, %eax		/* a struct trap_frame */
	pushl	%ds
	interrupt_frame_at 44
	pushl	%es
	interrupt_frame_at 48
	movl	%ss, %edx
	movl	%edx, %ds
	movl	%edx, %es
	cld
	pushl	%eax
	interrupt_frame_at 52
	call	tutor_trap
	popl	%eax
	interrupt_frame_at 48
	popl	%es
	interrupt_frame_at 44
	popl	%ds
	interrupt_frame_at 40
	popal
	interrupt_frame_at 8
	addl	$8, %esp
	interrupt_frame_at 0
	iret
	.cfi_endproc
	.size	tutor_trap_stubs, . - tutor_trap_stubs

/* Does nothing, but `pcsamp debug` stops at tutor_prompt. The unwind rules there make the frame's
 * registers the caller's, so gdb finds the program's stack even after a double fault. */
	.globl	tutor_show_gdb, tutor_prompt
	.type	tutor_prompt, @function
tutor_show_gdb:
	movl	4(%esp), %eax
tutor_prompt:
	.cfi_startproc simple
	.cfi_signal_frame
	.cfi_def_cfa %eax, 0
	.set	.Loffset, 0
	.irp	register, %edi, %esi, %ebp, %esp, %ebx, %edx, %ecx, %eax
	.cfi_offset \register, .Loffset
	.set	.Loffset, .Loffset + 4
	.endr
	.cfi_offset %eip, .Loffset + 8	/* past the vector and the error code */
	nop				/* at a ret, gdb ignores the rules */
	ret
	.cfi_endproc
	.size	tutor_prompt, . - tutor_prompt
