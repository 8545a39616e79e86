/* From the boot loader into the higher half, and into and out of traps. */
#include "kernel.h"

#define MULTIBOOT_MAGIC 0x1badb002
#define CR0_PAGING      0x80000000
#define CR4_LARGE_PAGES 0x10
#define WITH_ERROR_CODE 0x27d00 /* a bit for each exception that pushes one */

        .section .multiboot, "a"
        .long   MULTIBOOT_MAGIC, 0, -MULTIBOOT_MAGIC

        .text
        .globl  start, trap_entries, resume
start:  movl    %cr4, %eax
        orl     $CR4_LARGE_PAGES, %eax
        movl    %eax, %cr4
        movl    $kernel_directory - KERNEL_BASE, %eax
        movl    %eax, %cr3
        movl    %cr0, %eax
        orl     $CR0_PAGING, %eax
        movl    %eax, %cr0
        movl    $boot_stack_top, %esp
        xorl    %ebp, %ebp
        movl    $kernel_main, %eax
        call    *%eax

        .balign TRAP_ENTRY_BYTES
trap_entries:
        vector = 0
        .rept   VECTOR_COUNT
        .if     vector >= 32 || !(WITH_ERROR_CODE >> (vector & 31) & 1)
        pushl   $0
        .endif
        pushl   $vector
        jmp     enter
        .balign TRAP_ENTRY_BYTES
        vector = vector + 1
        .endr

enter:  pushl   %ds
        pushl   %es
        pushal
        movl    $KERNEL_DATA, %eax
        movl    %eax, %ds
        movl    %eax, %es
        cld
        xorl    %ebp, %ebp              /* the kernel's call stack starts here */
        pushl   %esp
        call    trap
        pushl   %eax
        call    resume

resume: movl    4(%esp), %esp
        popal
        popl    %es
        popl    %ds
        addl    $8, %esp                /* the vector and the error code */
        iret

        .data
        .balign 4096
        .globl  kernel_directory
kernel_directory:
        .long   PAGE_KERNEL             /* where `start` runs */
        .org    kernel_directory + 4 * (KERNEL_BASE >> PAGE_SHIFT)
        .long   PAGE_KERNEL
        .org    kernel_directory + 4 * (DEVICE_BASE >> PAGE_SHIFT)
        .long   DEVICE_BASE | PAGE_KERNEL | PAGE_UNCACHED
        .org    kernel_directory + 4096

        .globl  primes_elf, sort_elf
primes_elf:
        .incbin "primes.elf"
        .balign 4
sort_elf:
        .incbin "sort.elf"

        .bss
        .space  8192
boot_stack_top:

        .section .note.GNU-stack, "", @progbits
