/* From a Multiboot loader to tutor_main. Such loaders put nothing below 1 MiB, so Tutor arrives
 * above the program, and is copied down. */
#include "tutor.h"

#define MULTIBOOT_FLAGS 0
#define BOOT_STACK_BYTES 8192

	.cfi_sections .debug_frame
	.section .boot, "ax"
	.long	MULTIBOOT_HEADER_MAGIC, MULTIBOOT_FLAGS, -(MULTIBOOT_HEADER_MAGIC + MULTIBOOT_FLAGS)
	.long	TUTOR_SIGNATURE

	.globl	tutor_boot
	.type	tutor_boot, @function
tutor_boot:
	cld
	xorl	%eax, %eax		/* clear from the tables to the end of .bss */
	movl	$TUTOR_START, %edi
	movl	$tutor_end - TUTOR_START, %ecx
	rep stosb

	movl	$tutor_load_address, %esi
	movl	$tutor_code_start, %edi
	movl	$tutor_load_size, %ecx
	rep movsb
	jmp	tutor_enter
	.size	tutor_boot, . - tutor_boot

	.text
	.type	tutor_enter, @function
tutor_enter:
	.cfi_startproc
	.cfi_undefined %eip
	movl	$boot_stack + BOOT_STACK_BYTES, %esp
	xorl	%ebp, %ebp
	pushl	%ebx			/* the Multiboot information */
	call	tutor_main
	.cfi_endproc
	.size	tutor_enter, . - tutor_enter

	.lcomm	boot_stack, BOOT_STACK_BYTES
