/* A Multiboot kernel for a flat binary. Its static functions lie before and after a global one. */
#define APART __attribute__((noinline))

__asm__(".pushsection .header, \"a\"\n"
        "1: .long 0x1badb002, 1 << 16, -(0x1badb002 + (1 << 16)), 1b, 1b, 0, 0, 2f\n"
        "2: movl $0x200000, %esp; call start\n"
        ".popsection");

#define SPIN(count) __asm__ volatile("movl $" #count ", %%ecx; 1: loop 1b" : : : "ecx")

static APART void first(void)
{
    SPIN(1000);
}

APART void a_function_whose_name_is_long(void)
{
    SPIN(2000);
}

static APART void third(void)
{
    SPIN(3000);
}

void start(void)
{
    void (*volatile pointer)(void) = third;

    first();
    a_function_whose_name_is_long();
    pointer();
    __asm__ volatile("outb %b0, $0xf4" : : "a"(0));
}
