/* Into and out of the kernel of tasks.c. There is no CFI. */
.macro routine name
    .globl \name
    .type \name, @function
\name:
.endm

    .section .multiboot, "a"
    .long 0x1badb002, 0, -0x1badb002

    .text
routine start
    lgdt gdt_pointer
    ljmp $8, $1f
1:  movl $stack_top, %esp
    call load_segments
    call kernel_main
    .size start, . - start

routine load_segments
    movl $0x10, %eax
    movl %eax, %ss
    movl $0x23, %eax
    movl %eax, %ds
    movl %eax, %es
    ret
    .size load_segments, . - load_segments

/* The timer, the system call and the page fault enter 16 bytes apart. */
    .balign 16
routine trap_entry
    pushl $0
    pushl $0x20
    jmp 1f
    .balign 16
    pushl $0
    pushl $0x80
    jmp 1f
    .balign 16
    pushl $14
1:  pushal
    pushl %esp
    call trap
    movl %eax, %esp
    popal
    addl $8, %esp
    iret
    .size trap_entry, . - trap_entry

/* A new task's first return comes here, with its frame on top of the stack. */
routine enter_user
    popal
    addl $8, %esp
    iret
    .size enter_user, . - enter_user

/* void switch_stack(unsigned *from, unsigned to) */
routine switch_stack
    movl 4(%esp), %eax
    movl 8(%esp), %edx
    .irp register, ebp, ebx, esi, edi
    pushl %\register
    .endr
    movl %esp, (%eax)
    movl %edx, %esp
    .irp register, edi, esi, ebx, ebp
    popl %\register
    .endr
    ret
    .size switch_stack, . - switch_stack

routine second_cpu
    movl $second_stack_top, %esp
    call load_segments
    call second_cpu_main
    .size second_cpu, . - second_cpu

    .section .rodata
    .globl trampoline, trampoline_end, primes_image, sort_image, gdt
    .code16
trampoline:
    lgdtl %cs:gdt_pointer - trampoline
    movl %cr0, %eax
    orb $1, %al
    movl %eax, %cr0
    movw $0x10, %ax
    movw %ax, %ss
    ljmpl $8, $second_cpu
gdt_pointer:
    .word 6 * 8 - 1
    .long gdt
trampoline_end:

primes_image:
    .incbin "primes.bin"
sort_image:
    .incbin "sort.bin"

    .data
gdt:
    .quad 0, 0x00cf9b000000ffff, 0x00cf93000000ffff, 0x00cffb000000ffff, 0x00cff3000000ffff, 0

    .bss
    .skip 4096
stack_top:
    .skip 4096
second_stack_top:

    .section .note.GNU-stack, "", @progbits
