/* From Multiboot's 32-bit entry, and from the second CPU's 16-bit one, into long mode. */
#define HEIGHT 0xffffffff80000000
#define TABLE  3    /* present, writable */
#define LARGE  0x83 /* and 2 MiB */

    .section .multiboot, "a"
    .long 0x1badb002, 0, -0x1badb002

    .section .start, "ax"
    .code32
    .globl start32
start32:
    movl $start_stack, %esp
    call map_memory
    movl $first_cpu, %edi
enter_long_mode:
    movl $boot_pml4, %eax
    movl %eax, %cr3
    movl $0x20, %eax
    movl %eax, %cr4
    movl $0xc0000080, %ecx
    rdmsr
    orl $0x101, %eax /* long mode, syscall */
    wrmsr
    movl $0x80000011, %eax
    movl %eax, %cr0
    lgdt start_gdtr
    ljmp $0x18, $start64

/* The first GiB, at 0 and at HEIGHT. */
    .type map_memory, @function
map_memory:
    xorl %ecx, %ecx
1:  movl %ecx, %eax
    shll $21, %eax
    orl $LARGE, %eax
    movl %eax, memory_pd(, %ecx, 8)
    incl %ecx
    cmpl $512, %ecx
    jne 1b
    ret
    .size map_memory, . - map_memory

second_start32:
    movl $0x10, %eax
    movl %eax, %ds
    movl %eax, %ss
    movl $second_cpu, %edi
    jmp enter_long_mode

    .code64
start64:
    movl %edi, %edi
    jmp *%rdi
first_cpu:
    movq $first_stack, %rsp
    movq $kernel_main, %rax
    jmp 1f
second_cpu:
    movq $second_stack, %rsp
    movq $second_cpu_main, %rax
1:  xorl %ebp, %ebp
    call *%rax

/* Copied below 1 MiB. */
    .code16
    .globl trampoline, trampoline_end
trampoline:
    lgdtl %cs:start_gdtr - trampoline
    movl $0x11, %eax
    movl %eax, %cr0
    ljmpl $8, $second_start32
start_gdtr:
    .word 31
    .long start_gdt
trampoline_end:

    .section .start_data, "aw"
    .globl boot_pml4
    .balign 4096
boot_pml4:
    .quad low_pdpt + TABLE
    .fill 510, 8
    .quad high_pdpt + TABLE
low_pdpt:
    .quad memory_pd + TABLE, 0, 0, apic_pd + TABLE
    .fill 508, 8
high_pdpt:
    .fill 510, 8
    .quad memory_pd + TABLE, 0
apic_pd:
    .fill 503, 8
    .quad 0xfee00000 + LARGE
    .fill 8, 8
memory_pd:
    .fill 512, 8
start_gdt:
    .quad 0, 0x00cf9b000000ffff, 0x00cf93000000ffff, 0x00209b0000000000
    .skip 256
start_stack:

    .bss
    .balign 16
    .skip 8192
first_stack:
    .skip 8192
second_stack:

    .section .note.GNU-stack, "", @progbits
