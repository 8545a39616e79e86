/* pcsampler: a PC-sampling profiler for bare-metal i386. Valid as C89 and as C++.
 *
 * No call allocates, uses floating point, or leaves the interrupt flag other than it found it.
 * The first four calls are the core, pcsampler.c and irq0.s. The rest come from the archive. */
#ifndef PCSAMPLER_H
#define PCSAMPLER_H

/* Arguments go on the stack, even from a kernel built with -mregparm. */
#if defined(__GNUC__) && defined(__i386__)
#define PCSAMP_CALL __attribute__((__regparm__(0)))
#else
#define PCSAMP_CALL
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Starts sampling, or resumes into the same ring. */
void PCsamp_on(void);
/* Stops, and puts back the timer, the vector and the mask as they were found. */
void PCsamp_off(void);
/* Prints address/count pairs in address order. The ring is left as it was. */
void PCsamp_histogram(void);
/* Forgets all samples. */
void PCsamp_reset(void);

/* Writes the capture, for pcsamp. Safe in a panic handler. */
void PCsamp_dump(void);

enum {
    PCSAMP_CLOCK_DEFAULT,  /* the PIT; under `pcsamp record`, PCSAMP_CLOCK_NMI */
    PCSAMP_CLOCK_PIT,      /* IRQ0 */
    PCSAMP_CLOCK_RTC,      /* IRQ8: a fixed period, and a rate that is a power of two */
    PCSAMP_CLOCK_NMI,      /* the first of the next three that this machine has free */
    PCSAMP_CLOCK_HPET_NMI, /* leaves the PIT, the RTC and the PIC to the program */
    PCSAMP_CLOCK_PIT_NMI,
    PCSAMP_CLOCK_RTC_NMI,
    PCSAMP_CLOCK_EXTERNAL /* the kernel calls PCsamp_sample */
};

enum {
    PCSAMP_ERROR_ARGUMENT = -1,
    PCSAMP_ERROR_RUNNING = -2,
    PCSAMP_ERROR_RATE = -3,
    PCSAMP_ERROR_BUFFER = -4,
    PCSAMP_ERROR_NO_IDT = -5,
    PCSAMP_ERROR_NO_UART = -6,
    PCSAMP_ERROR_NO_CLOCK = -7,
    PCSAMP_ERROR_DEAD_CLOCK = -8,
    PCSAMP_ERROR_CLOCK_IN_USE = -9,
    PCSAMP_ERROR_UNMAPPED = -10,
    PCSAMP_ERROR_CPUS = -11,
    PCSAMP_ERROR_FULL = -12
};

/* Start from all zeros: a zero field means the default. */
typedef struct PCsamp_config {
    unsigned rate;    /* mean samples a second; default 5500 */
    int fixed_period; /* default: each period is drawn at random around the mean */
    unsigned seed;    /* for those draws */
    int clock;        /* a PCSAMP_CLOCK_ name */
    unsigned depth;   /* callers kept with each sample, up to 255; default none */
    unsigned cpus;    /* how many CPUs run the kernel, up to 32; default 1 */
    int stream;       /* send samples while running, instead of keeping the latest */

    void *buffer; /* for samples, shared out equally among the CPUs */
    unsigned buffer_size;

    /* Takes what it can of the text without waiting, and returns how many bytes that was.
     * A stream calls it from the tick. Default: a UART, or the SAPC's console. */
    unsigned (*output)(const char *text, unsigned length);
    unsigned uart_port; /* default 0x3f8, COM1 */

    unsigned vector_base;      /* the vector of IRQ0; default 0x20 */
    volatile void *hpet;       /* where the devices are mapped; default 0xfed00000, */
    volatile void *io_apic;    /* 0xfec00000 */
    volatile void *local_apic; /* and 0xfee00000 */

    const void *stack_low; /* the walk stays within these; default: what the page tables map */
    const void *stack_high;

    unsigned reserved[16]; /* must be zero: later fields come out of these */
} PCsamp_config;

/* Optional, while sampling is off. Tries the clock and the output, and forgets earlier samples.
 * Returns 0, or a negative error and leaves the settings as they were. */
PCSAMP_CALL int PCsamp_configure(const PCsamp_config *config);
/* Why the latest PCsamp_on did not start, or 0. */
int PCsamp_error(void);
/* The error's name, its cause and its cure. */
PCSAMP_CALL const char *PCsamp_strerror(int error);

typedef struct PCsamp_registers {
    unsigned eip, cs, esp, ebp;
} PCsamp_registers;

/* One sample of the interrupted code, from the kernel's own timer handler. */
PCSAMP_CALL void PCsamp_sample(const PCsamp_registers *registers);

/* This CPU runs that task from now on. The name is copied, and may be null. */
PCSAMP_CALL void PCsamp_task(unsigned id, const char *name);
/* A named phase begins, on every CPU. The label is copied; null ends the phase. */
PCSAMP_CALL void PCsamp_mark(const char *label);

/* Names generated code from now on. The name and the bytes are copied. 0 or a negative error. */
PCSAMP_CALL int PCsamp_code_load(const char *name, const void *start, unsigned size);
PCSAMP_CALL int PCsamp_code_unload(const void *start);

/* After _end, the window shows the bytes whose load address in the program is source (null for
 * data). The time since _begin is the cost of this remap. */
PCSAMP_CALL void PCsamp_remap_begin(void);
PCSAMP_CALL void PCsamp_remap_end(const void *window, unsigned size, const void *source);

#ifdef __cplusplus
}
#endif

#endif

/* The rest is not for programs: it is what the core shares with the files of sampler/. */
#if defined(PCSAMP_CORE) && !defined(PCSAMPLER_CORE_H)
#define PCSAMPLER_CORE_H

enum {
    PCSAMP_DEFAULT_RATE = 5500,
    PCSAMP_DEFAULT_VECTOR_BASE = 0x20,
    PCSAMP_ASKED_ON = 1,
    PCSAMP_ASKED_OFF = 2
};

typedef void pcsamp_handler(void);

struct pcsamp_core {
    unsigned char running; /* comes first: `pcsamp record` watches it */
    unsigned char plain;   /* the tick only has to store the PC */
    unsigned char clock_taken;
    unsigned char asked; /* by the program, last: a PCSAMP_ASKED_ name */
    int error;

    /* The settings. Periods are in counts of the clock. */
    unsigned vector_base;
    unsigned period, shortest, spread; /* a spread of 1 is a fixed period */
    unsigned rate;                     /* that they come to */
    unsigned random;

    /* The clock's. `rearm` ends every tick, and gives a handler that must run next, or null. */
    int (*sample_due)(unsigned pc); /* null if every interrupt on the vector is a sample */
    pcsamp_handler *(*rearm)(void);
    pcsamp_handler *previous; /* the program's handler for the vector, or null */
    unsigned scheduled;       /* the sum of the periods so far */
};

#define PCSAMP_RING_SIZE 10000

/* Filled from the top down, which saves the tick a comparison. */
struct pcsamp_ring {
    unsigned left, laps;
    unsigned pcs[PCSAMP_RING_SIZE];
};

extern struct pcsamp_core pcsamp_core;
extern struct pcsamp_ring pcsamp_ring;

void pcsamp_irq0(void);
void pcsamp_ring_add(unsigned pc);
unsigned pcsamp_ring_taken(void);
/* Defined only if the program uses sampler/. `scratch` is ECX, EDX and EAX. */
void pcsamp_record(const PCsamp_registers *registers, const unsigned *scratch);

void pcsamp_uninterrupted(void (*work)(void));
void pcsamp_start(void); /* these two go through pcsamp_uninterrupted, */
void pcsamp_stop(void);
void pcsamp_while_paused(void (*work)(void));
void pcsamp_forget(void); /* and this one through pcsamp_while_paused */

/* For clocks. */
unsigned pcsamp_first_period(void);
unsigned pcsamp_next_period(void);
int pcsamp_take_vector(unsigned vector);
int pcsamp_return_vector(void); /* false if the program has taken it meanwhile */
int pcsamp_pit_start(void);
void pcsamp_pit_stop(void);
void pcsamp_pit_borrow(void);
void pcsamp_pit_return(void);
void pcsamp_pit_load(unsigned count);
unsigned pcsamp_pit_count(void);
unsigned pcsamp_pit_status(void);

/* The 8254 timer's channel 0, and the two 8259 interrupt controllers. */
enum {
    PIT_HZ = 1193182,
    PIT_COUNT = 0x40,
    PIT_CONTROL = 0x43,
    PIT_LATCH_COUNT = 0x00,
    PIT_LATCH_STATUS = 0xe2,
    PIT_ONE_SHOT = 0x30, /* these three are control words, for a count of two bytes */
    PIT_PERIODIC = 0x34,
    PIT_SQUARE_WAVE = 0x36,
    PIT_SETTING = 0x3f, /* the bits of the status that repeat the control word */
    PIT_OUTPUT_HIGH = 0x80,
    PIT_LONGEST = 0x10000,

    PIC_COMMAND = 0x20,
    PIC_MASK = 0x21,
    PIC2_COMMAND = 0xa0,
    PIC2_MASK = 0xa1,
    PIC_END_OF_IRQ = 0x60, /* plus the line's number */
    PIC_POLL = 0x0c,
    PIC_POLL_FOUND = 0x80,
    PIC_IRQ0_BIT = 1
};

#endif
