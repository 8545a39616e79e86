/* Time, from the TSC. The timers and their interrupts are left to the program and the sampler. */
#include <sys/param.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#include "startup/instructions.h"
#include "system.h"

enum {
    NANOSECONDS = 1000000000,
    MICROSECONDS = 1000000,

    PIT_HZ = 1193182,
    PIT_SPEAKER_COUNT = 0x42,
    PIT_CONTROL = 0x43,
    PIT_SPEAKER_ONE_SHOT = 0xb0,
    SPEAKER_PORT = 0x61,
    SPEAKER_GATE = 1,
    SPEAKER_OUTPUT = 0x20,
    MEASURED_COUNTS = PIT_HZ / 50,
    MAX_POLLS = 1 << 24
};

int _gettimeofday(struct timeval *restrict now, void *restrict zone);
clock_t _times(struct tms *used);

static uint64_t first_cycle, cycles_per_second;

static uint64_t measure_cycles_per_second(void)
{
    unsigned char speaker = in_byte(SPEAKER_PORT);

    out_byte(SPEAKER_PORT, SPEAKER_GATE);
    out_byte(PIT_CONTROL, PIT_SPEAKER_ONE_SHOT);
    out_byte(PIT_SPEAKER_COUNT, MEASURED_COUNTS & 0xff);
    out_byte(PIT_SPEAKER_COUNT, MEASURED_COUNTS >> 8);

    uint64_t start = __builtin_ia32_rdtsc();
    for (int polls = 0; polls < MAX_POLLS && !(in_byte(SPEAKER_PORT) & SPEAKER_OUTPUT); polls++)
        continue;
    uint64_t cycles = __builtin_ia32_rdtsc() - start;

    out_byte(SPEAKER_PORT, speaker);
    return cycles * PIT_HZ / MEASURED_COUNTS;
}

/* A pause of the emulator can only lengthen a measurement, so the least is the best. */
static uint64_t least_of_three_measurements(void)
{
    uint64_t least = UINT64_MAX;

    for (int i = 0; i < 3; i++) {
        uint64_t measured = measure_cycles_per_second();
        least = MIN(least, measured);
    }
    return least;
}

void __start_clock(void)
{
    cycles_per_second = __process.header.flags & PROCESS_INSTRUCTION_CLOCK
                            ? NANOSECONDS
                            : least_of_three_measurements();
    first_cycle = __builtin_ia32_rdtsc();
}

/* Since the program's start, in units of which a second has that many. */
static uint64_t elapsed(uint32_t units)
{
    uint64_t cycles = __builtin_ia32_rdtsc() - first_cycle;

    return cycles / cycles_per_second * units +
           cycles % cycles_per_second * units / cycles_per_second;
}

static struct timespec time_since(time_t start)
{
    uint64_t now = elapsed(NANOSECONDS);

    return (struct timespec){start + (time_t)(now / NANOSECONDS), (long)(now % NANOSECONDS)};
}

REPLACEABLE clock_t clock(void)
{
    return (clock_t)elapsed(CLOCKS_PER_SEC);
}

clock_t _times(struct tms *used)
{
    clock_t ticks = (clock_t)elapsed(HZ);

    if (used)
        *used = (struct tms){.tms_utime = ticks};
    return ticks;
}

int _gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    struct timespec exact = time_since(__process.header.start_time);

    if (now)
        *now = (struct timeval){exact.tv_sec, exact.tv_nsec / (NANOSECONDS / MICROSECONDS)};
    if (zone)
        *(struct timezone *)zone = (struct timezone){0};
    return 0;
}

POSIX_NAME(times);
POSIX_NAME(gettimeofday);

REPLACEABLE int clock_gettime(clockid_t which, struct timespec *now)
{
    *now = time_since(which == CLOCK_REALTIME ? __process.header.start_time : 0);
    return 0;
}

REPLACEABLE int clock_getres(clockid_t which, struct timespec *step)
{
    (void)which;
    if (step)
        *step = (struct timespec){.tv_nsec = 1};
    return 0;
}

REPLACEABLE int timespec_get(struct timespec *now, int base)
{
    if (base != TIME_UTC)
        return 0;
    *now = time_since(__process.header.start_time);
    return base;
}

static int wait_for(uint64_t nanoseconds)
{
    for (uint64_t end = elapsed(NANOSECONDS) + nanoseconds; elapsed(NANOSECONDS) < end;)
        continue;
    return 0;
}

REPLACEABLE int nanosleep(const struct timespec *span, struct timespec *left)
{
    (void)left;
    if (span->tv_sec < 0 || span->tv_nsec < 0 || span->tv_nsec >= NANOSECONDS)
        return refuse(EINVAL);
    return wait_for((uint64_t)span->tv_sec * NANOSECONDS + (uint64_t)span->tv_nsec);
}

REPLACEABLE int usleep(useconds_t microseconds)
{
    return wait_for((uint64_t)microseconds * (NANOSECONDS / MICROSECONDS));
}

REPLACEABLE unsigned sleep(unsigned seconds)
{
    return (unsigned)wait_for((uint64_t)seconds * NANOSECONDS);
}

REPLACEABLE long sysconf(int name)
{
    if (name == _SC_CLK_TCK)
        return HZ;
    if (name == _SC_PAGESIZE)
        return 4096;
    return name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN ? 1 : refuse(EINVAL);
}
