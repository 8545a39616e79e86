# The edges of symbols: labels, gaps, a last call, halts, and names that are not plain.
        .macro function name
        .globl "\name"
        .type "\name", @function
"\name":
        .endm

        .text
        function sized
        nop
inner_label:
        ret
        .size sized, . - sized
        .fill 8, 1, 0x90

label:  .fill 6, 1, 0x90

        function ends_in_call
        call sized
        .size ends_in_call, . - ends_in_call

        function sleeps
        hlt
after_halt:
        movl %eax, -12(%ebp)            # its last byte is that of a hlt
after_lookalike:
        ret
        .size sleeps, . - sleeps

        .irp name, _ZN5shape4areaEi, _ZN5shape4areaEi.cold, walk.part.0, pcsamp_tick
        function \name
        ret
        .endr

last_label:
        nop

        .data
datum:  .long 0
        .section .note.GNU-stack, "", @progbits
