/* Prints the state of the machine, and uses each part of the dispatch table. */
#include <cpu.h>
#include <pic.h>
#include <serial.h>
#include <stdio.h>

static int put_twice(int device, char character)
{
    (void)device;
    rawputc(CONSOLE, character);
    return rawputc(CONSOLE, character);
}

static void use_drivers(void)
{
    Sys_Device doubler = {.devputc = put_twice, .devname = "DOUBLER"};
    const short *screen = (const short *)0xb8000;

    printf("devices=%s,%s,%s,%s\n", devname(KBMON), devname(COM1), devname(COM2), devname(COM3));
    printf("baud=%d,", sys_com_get_baudrate(COM2));
    printf("%d,", sys_com_set_baudrate(COM2, 0));
    sys_com_set_baudrate(COM2, 19200);
    printf("%d\n", sys_com_get_baudrate(COM2));
    sys_install_dev(5, &doubler);
    printf("installed=");
    fprintf(5, "ab");
    sys_deinstall_dev(5);
    printf(",%d\n", putc(5, 'c'));

    for (int line = 0; line < 26; line++)
        fprintf(KBMON, "%c\tx\by\n", 'a' + line);
    printf("screen=%c%c\n", screen[0], screen[8]);
}

/* The keyboard controller can be told to hand back a byte as if it were a key. */
static void use_keyboard(void)
{
    static const unsigned char codes[] = {0x2a, 0x23, 0xaa, 0x17, 0x97, 0x3a, 0xba, 0x02, 0x1e};

    printf("keys=");
    for (unsigned i = 0; i < sizeof codes; i++) {
        outpt(0x64, 0xd2);
        outpt(0x60, codes[i]);
        if (readyc(KBMON))
            putchar(getc(KBMON));
    }
    putchar('\n');
}

int main(void)
{
    unsigned cs, ss, limit = 0;
    char *idt;

    __asm__("movl %%cs, %0; movl %%ss, %1" : "=r"(cs), "=r"(ss));
    locate_idt(&limit, &idt);
    printf("selectors=%x,%x\nidt=%x,%x\n", cs, ss, (unsigned)idt, limit);
    printf("paging=%x,%x\ninterrupts=%d\n", get_cr0(), get_cr3(), (get_eflags() >> 9) & 1);
    printf("masks=%x,%x\n", inpt(PIC_MASTER1), inpt(PIC_SLAVE1));
    printf("out2=%d\n", (inpt(COM2_BASE + UART_MCR) & UART_MCR_OUT2) != 0);
    printf("stack=%x\nconsole=%d\n", (unsigned)&cs >> 12, sys_get_console_dev());
    *(volatile int *)4 = 77;
    printf("alias=%d\n", *(volatile int *)(KERNEL_BASE_LA + 4));
    use_drivers();
    use_keyboard();
    return 0;
}
