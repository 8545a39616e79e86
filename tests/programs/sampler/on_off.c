/* On and off in every order, and all that off must put back. */
#include "check.h"
#include "x86/pit.h"

#define RELOAD 11932

struct machine {
    unsigned long long gates[3];
    unsigned masks, timer_setting, timer_reload, rtc, interrupts_on;
};

static unsigned highest_count(void)
{
    unsigned highest = 0;

    for (unsigned polls = 0; polls < 60000; polls++) {
        unsigned count = pit_count();
        highest = count > highest ? count : highest;
    }
    return highest;
}

static unsigned read_rtc(unsigned char index)
{
    outpt(0x70, index);
    return inpt(0x71);
}

static struct machine look(void)
{
    struct machine machine = {{gate_of(2), gate_of(0x20), gate_of(0x28)},
                              inpt(PIC_MASTER1) | inpt(PIC_SLAVE1) << 8,
                              pit_status() & PIT_SETTING,
                              highest_count(),
                              (read_rtc(0x0a) & 0x7f) | read_rtc(0x0b) << 8,
                              get_eflags() & INTERRUPTS_ON};
    return machine;
}

static void check_as(const struct machine *before)
{
    struct machine now = look();

    for (unsigned i = 0; i < 3; i++)
        CHECK(now.gates[i] == before->gates[i]);
    CHECK(now.masks == before->masks);
    CHECK(now.timer_setting == before->timer_setting);
    CHECK(now.timer_reload == before->timer_reload);
    CHECK(now.rtc == before->rtc);
    CHECK(now.interrupts_on == before->interrupts_on);
}

static unsigned taken_in_ms(unsigned milliseconds)
{
    unsigned before = ticks_taken();

    spin_ms(milliseconds);
    return ticks_taken() - before;
}

int main(void)
{
    set_timer(TIMER_MODE_SQUAREWAVE, RELOAD);
    struct machine before = look();
    CHECK(before.timer_reload == RELOAD);
#ifdef CONFIGURED
    configure();
#endif

    PCsamp_off();
    check_as(&before);
    CHECK(ticks_taken() == 0);

    PCsamp_on();
    PCsamp_on();
    CHECK(get_eflags() & INTERRUPTS_ON);
    CHECK(taken_in_ms(20) > 70);
    PCsamp_off();
    PCsamp_off();
    check_as(&before);
    CHECK(taken_in_ms(5) == 0);

    /* It resumes into the same ring, and notices that the timer has been set anew. */
    unsigned first_run = ticks_taken();
    set_timer(TIMER_MODE_RATEGEN, RELOAD - 3);
    cli();
    before = look();
    PCsamp_on();
    CHECK(!(get_eflags() & INTERRUPTS_ON));
    sti();
    spin_ms(20);
    cli();
    PCsamp_off();
    check_as(&before);
    CHECK(ticks_taken() > first_run + 70);
    sti();

    PCsamp_on();
    PCsamp_reset();
    CHECK(ticks_taken() < 2);
    CHECK(taken_in_ms(20) > 70);
    PCsamp_off();

    /* Stretches of a fifth of a period must be sampled too, about one time in five. */
    PCsamp_reset();
    for (int i = 0; i < 1000; i++) {
        PCsamp_on();
        SPIN(4500);
        PCsamp_off();
    }
    printf("short stretches: %u\n", ticks_taken());
    return 0;
}
