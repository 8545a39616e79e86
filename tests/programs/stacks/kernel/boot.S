/* Calls kernel_main, with the first 32 MiB mapped at 0 and at OFFSET unless OFFSET is 0.
 * Its IDT has no gates, so any fault resets the machine. */
#define MULTIBOOT_MAGIC 0x1badb002
#define LARGE_PAGE 0x83
#define CR4_LARGE_PAGES 0x10
#define CR0_PAGING 0x80000000

    .section .multiboot, "a"
    .long MULTIBOOT_MAGIC, 0, -MULTIBOOT_MAGIC

    .text
    .globl start
start:
    lgdt gdtr - OFFSET
#if OFFSET
    movl %cr4, %eax
    orl $CR4_LARGE_PAGES, %eax
    movl %eax, %cr4
    movl $directory - OFFSET, %eax
    movl %eax, %cr3
    movl %cr0, %eax
    orl $CR0_PAGING, %eax
    movl %eax, %cr0
#endif
    ljmp $8, $1f
1:  addl $OFFSET, gdtr + 2
    lgdt gdtr
    lidt idtr
    movl $stack_top, %esp
    call kernel_main

    .data
    .balign 4096
directory:
    .set slot, 0
    .rept 1024
    .if slot % 256 < 8
    .long (slot % 256) << 22 | LARGE_PAGE
    .else
    .long 0
    .endif
    .set slot, slot + 1
    .endr

gdt:
    .quad 0, 0x00cf9a000000ffff, 0x00cf92000000ffff
gdtr:
    .word 23
    .long gdt - OFFSET
idtr:
    .word 0x3ff
    .long 0x1000

    .bss
    .balign 4096
    .skip 16384
stack_top:

    .section .note.GNU-stack, "", @progbits
