# The two ways into the kernel: from Tutor, and from a process.

        .text
        .globl  _start, system_call_entry

_start: movl    $0x3ffff0, %esp
        xorl    %ebp, %ebp
        call    clr_bss
        call    init_devio
        call    start_kernel
        jmp     resume

system_call_entry:
        pushal                  # with what the CPU has pushed, this makes a Frame
        pushl   %esp
        call    system_call

# EAX is the Frame of the process to run, on that process's stack, or 0 when all have ended.
resume: testl   %eax, %eax
        jz      done
        movl    %eax, %esp
        popal
        iret

done:   int     $3              # back to Tutor
