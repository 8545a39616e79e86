/* The interrupt envelope as the lab's own library has it. Ours also copies the frame, to protect it
 * from an optimised handler, and the textbook sampler should not pay for that. */
#define KERNEL_DS 0x18

        .text
        .globl  lab_envelope
        .type   lab_envelope, @function
lab_envelope:
        cld
        .irp    register, %es, %ds, %eax, %edx, %ecx
        pushl   \register
        .endr
        movl    $KERNEL_DS, %edx
        movl    %edx, %ds
        movl    %edx, %es
        call    textbook_tick
        .irp    register, %ecx, %edx, %eax, %ds, %es
        popl    \register
        .endr
        iret
        .size   lab_envelope, . - lab_envelope
