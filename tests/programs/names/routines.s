# Routines with no sizes. Only the code tells which labels start one.
        .text
        .globl main
main:   movl $3, %ecx
again:  call private
        decl %ecx
        jz done
passed: jmp again
done:   movl $handler, %eax
        call private
handler:
        iret
private:
        nop
spin:   loop spin
        ret
        .ascii "text"
unused: ret

        .globl first_stub, second_stub
first_stub:
        pushl $1
        jmp common
second_stub:
        pushl $2
common: popl %eax
        iret
        .section .note.GNU-stack, "", @progbits
