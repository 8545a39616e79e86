# A first assembly program: `make A=atest`. The C name printf is _printf here.

        .text
        .globl  _start
_start: movl    $10, %ecx
        xorl    %eax, %eax
sum:    addl    %ecx, %eax
        loop    sum

        pushl   %eax
        pushl   $format
        call    _printf
        addl    $8, %esp
        ret

        .data
format: .asciz  "1 + 2 + ... + 10 = %d\n"
