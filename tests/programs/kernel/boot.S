/* The test kernels' entry and traps. kernel.ld says how far above its load address a kernel runs;
 * if at all, paging maps memory there and at 0, and the devices where they are. */
#include "base.h"

        .section .multiboot, "a"
        .long   0x1badb002, 0, -0x1badb002

        .text
        .globl  start, enter_kernel, trap_entries
start:  movl    $HEIGHT, %edx
        movl    $boot_stack_top, %esp
        movl    $begin, %esi

/* Calls ESI on the stack at ESP, with EBX as its argument. EDX is HEIGHT. */
enter_kernel:
        testl   %edx, %edx
        jz      1f
        movl    $directory, %eax
        subl    %edx, %eax
        movl    %eax, %cr3
        movl    $0x83, (%eax)
        shrl    $20, %edx
        movl    $0x83, (%eax, %edx)
        movl    $0xfec00093, 0xfec(%eax)
        movl    %cr4, %eax
        orl     $0x10, %eax
        movl    %eax, %cr4
        movl    %cr0, %eax
        orl     $0x80000000, %eax
        movl    %eax, %cr0
1:      lgdt    gdt_register
        ljmp    $CODE_SELECTOR, $2f
2:      movl    $DATA_SELECTOR, %eax
        movl    %eax, %ds
        movl    %eax, %es
        movl    %eax, %fs
        movl    %eax, %gs
        movl    %eax, %ss
        xorl    %ebp, %ebp
        pushl   %ebx
        call    *%esi

        .balign 16
trap_entries:
        vector = 0
        .rept   256
        pushl   $vector
        jmp     trap_common
        .balign 16
        vector = vector + 1
        .endr

trap_common:
        pushal
        pushl   %esp
        call    trap
        addl    $4, %esp
        popal
        addl    $4, %esp
        iret

        .data
        .globl  gdt, directory
gdt:    .fill   CODE_SELECTOR / 8, 8, 0
        .quad   0x00cf9a000000ffff, 0x00cf92000000ffff
gdt_register:
        .word   DATA_SELECTOR + 7
        .long   gdt

        .bss
        .balign 4096
directory:
        .space  4096
        .space  4096
boot_stack_top:

        .section .note.GNU-stack, "", @progbits
