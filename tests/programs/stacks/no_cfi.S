/* Routines with no CFI, each with another kind of frame. All spend their time in leaf(). */
        .text
        .globl  pushing, framed, passing_arguments, finding_itself, branching, trap_stub, switching

pushing:
        pushl   %ebp
        pushl   %ebx
        subl    $20, %esp
        movl    $0x55555555, %ebp
        call    leaf
        addl    $20, %esp
        popl    %ebx
        popl    %ebp
        ret

framed: pushl   %ebp
        movl    %esp, %ebp
        pushl   %esi
        andl    $-64, %esp
        call    leaf
        leal    -4(%ebp), %esp
        popl    %esi
        popl    %ebp
        ret

        .globl  popping
popping:
        call    leaf
        ret     $8

passing_arguments:
        pushl   $1
        pushl   $2
        call    popping
        ret

finding_itself:
        call    leaf
        call    1f
1:      popl    %eax
        jmp     pushing

branching:
        pushl   %edi
        movl    $2, %edi
1:      decl    %edi
        js      2f
        call    leaf
        jmp     1b
2:      popl    %edi
        ret

trap_stub:
        pushl   $0
        jmp     trap_common
        .globl  trap_common
trap_common:
        pushal
        call    leaf
        popal
        addl    $4, %esp
        iret

/* No rule can say where this one's caller is. */
switching:
        movl    %esp, saved_esp
        subl    $64, %esp
        call    leaf
        movl    saved_esp, %esp
        ret

        .comm   saved_esp, 4
