/* irqNinthand, the envelope that calls a program's irqNinthandc. Assembled once for each IRQ.
 *
 * The handler finds these above its return address, and may declare them as a struct parameter:
 *
 *     +0 ECX   +4 EDX   +8 EAX   +12 DS   +16 ES   +20 EIP   +24 CS   +28 EFLAGS
 *
 * A parameter belongs to the callee, and an optimiser reuses it, so the handler is given a copy.
 * The handler sends the end of interrupt. */
#define KERNEL_DS   0x18
#define FRAME_WORDS 8

        .macro  save operand
        pushl   \operand
        .cfi_adjust_cfa_offset 4
        .endm

        .macro  restore register
        popl    \register
        .cfi_adjust_cfa_offset -4
        .endm

        .macro  envelope n
        .globl  irq\n\()inthand
        .type   irq\n\()inthand, @function
irq\n\()inthand:
        .cfi_startproc simple
        .cfi_signal_frame
        .cfi_def_cfa %esp, 12           /* the CPU has pushed EFLAGS, CS and EIP */
        .cfi_offset %eip, -12
        cld
        save    %es
        save    %ds
        .irp    register, %eax, %edx, %ecx
        save    \register
        .cfi_rel_offset \register, 0
        .endr
        movl    $KERNEL_DS, %edx
        movl    %edx, %ds
        movl    %edx, %es

        .rept   FRAME_WORDS
        save    4*(FRAME_WORDS-1)(%esp)
        .endr
        call    irq\n\()inthandc
        addl    $4*FRAME_WORDS, %esp
        .cfi_adjust_cfa_offset -4*FRAME_WORDS

        .irp    register, %ecx, %edx, %eax
        restore \register
        .cfi_same_value \register
        .endr
        restore %ds
        restore %es
        iret
        .cfi_endproc
        .size   irq\n\()inthand, . - irq\n\()inthand
        .endm

        .cfi_sections .debug_frame
        .text
        envelope IRQ
