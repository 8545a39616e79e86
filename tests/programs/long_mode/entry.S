/* Into and out of the kernel, and from one task's stack to another's. There is no CFI. */
.macro routine name
    .globl \name
    .type \name, @function
\name:
.endm

    .text
routine timer_entry
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    pushq %\register
    .endr
    call timer_tick
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax
    popq %\register
    .endr
    iretq
    .size timer_entry, . - timer_entry

routine syscall_entry
    movq %rsp, %rax
    movq task_state + 4(%rip), %rsp
    pushq %rax
    pushq %rcx
    pushq %r11
    pushq %r11
    sti
    call system_call
    cli
    popq %r11
    popq %r11
    popq %rcx
    popq %rsp
    sysretq
    .size syscall_entry, . - syscall_entry

/* void switch_stack(uint64_t *from, uint64_t to) */
routine switch_stack
    .irp register, rbp, rbx, r12, r13, r14, r15
    pushq %\register
    .endr
    movq %rsp, (%rdi)
    movq %rsi, %rsp
    .irp register, r15, r14, r13, r12, rbx, rbp
    popq %\register
    .endr
    ret
    .size switch_stack, . - switch_stack

/* A new task's first return comes here. */
routine enter_user
    pushq $0x1b
    pushq $0x600000
    pushq $0x202
    pushq $0x23
    pushq $0x400000
    iretq
    .size enter_user, . - enter_user

/* void load_gdt(const void *pointer) */
routine load_gdt
    lgdt (%rdi)
    movl $0x10, %eax
    movl %eax, %ss
    popq %rax
    pushq $8
    pushq %rax
    lretq
    .size load_gdt, . - load_gdt

    .section .rodata
    .irp name, primes, sort
    .globl \name\()_image, \name\()_image_end
\name\()_image:
    .incbin "\name\().bin"
\name\()_image_end:
    .endr

    .section .note.GNU-stack, "", @progbits
