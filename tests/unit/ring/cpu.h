/* The core's platform calls on the host: ring_test.c plays the machine. */
#define KERNEL_BASE_LA 0

void outpt(int port, unsigned char value);
unsigned char inpt(int port);
void cli(void);
unsigned get_eflags(void);
void set_eflags(unsigned eflags);
void locate_idt(unsigned *limit, char **base);
void set_intr_gate(int vector, void (*handler)(void));
