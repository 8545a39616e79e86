/* What `pcsamp record` and its plugin in QEMU tell each other. They are built together, so this
 * has no versions. */
#ifndef FORMAT_PLUGIN_H
#define FORMAT_PLUGIN_H

#include "format/outside.h"

#define PCSAMP_PLUGIN_FILE "recorder.so"

enum pcsamp_trigger_kind {
    PCSAMP_TRIGGER_BOOT = 1, /* the plugin's own: the host says that this is the program */
    PCSAMP_TRIGGER_START = 2,
    PCSAMP_TRIGGER_STOP = 4,
    PCSAMP_TRIGGER_ON = 8, /* PCsamp_on, which takes effect as it returns */
    PCSAMP_TRIGGER_OFF = 16,
    PCSAMP_TRIGGER_CALL = 32,      /* another of the sampler's functions */
    PCSAMP_TRIGGER_RENAMED = 64,   /* the plugin's own: other generated code was named there */
    PCSAMP_TRIGGER_FUNCTION = 128, /* any function, so that a jump to it is known for a call */
    PCSAMP_TRIGGER_EXIT = 256,
    /* These two cover all the code of the function of --only: its own, and its inlined copies. */
    PCSAMP_TRIGGER_ONLY = 512,
    PCSAMP_TRIGGER_ONLY_INLINED = 1024,
    PCSAMP_TRIGGER_PANIC = 2048,       /* a function whose name means one */
    PCSAMP_TRIGGER_HANDOVER = 1 << 15, /* the plugin's own: the loader or the kernel begins */
    PCSAMP_TRIGGERS_ONLY = PCSAMP_TRIGGER_ONLY | PCSAMP_TRIGGER_ONLY_INLINED,
    PCSAMP_TRIGGERS_STARTING = PCSAMP_TRIGGER_START | PCSAMP_TRIGGERS_ONLY,
    /* Those that an option asks for. They may lie in the middle of one of QEMU's blocks. */
    PCSAMP_TRIGGERS_ASKED =
        PCSAMP_TRIGGER_START | PCSAMP_TRIGGER_STOP | PCSAMP_TRIGGER_EXIT | PCSAMP_TRIGGERS_ONLY
};

enum pcsamp_call {
    PCSAMP_CALL_RESET,
    PCSAMP_CALL_CONFIGURE,
    PCSAMP_CALL_PRINT, /* a dump or a histogram */
    PCSAMP_CALL_TASK,  /* from here on, their arguments are read */
    PCSAMP_CALL_MARK,
    PCSAMP_CALL_LOAD,
    PCSAMP_CALL_UNLOAD,
    PCSAMP_CALL_AGENT_LOAD,
    PCSAMP_CALL_AGENT_LINES
};

enum {
    PCSAMP_TRIGGER_BYTES = 64,
    PCSAMP_REPORTED_CALLERS = 16,
    PCSAMP_NOMINAL_INSTRUCTION_TIME = 8 /* in ns, where QEMU does not fix it */
};

/* The entry of a function, known by its address and by the bytes there. */
struct pcsamp_trigger {
    uint64_t address;
    uint64_t relocated;     /* a bit for each of the bytes that a loader fills in */
    uint32_t function_size; /* with PCSAMP_TRIGGER_FUNCTION */
    uint16_t kind;
    /* With PCSAMP_TRIGGERS_ASKED: the bytes that it covers, within an aligned PCSAMP_TRIGGER_BYTES.
     */
    uint8_t extent;
    uint8_t call;         /* with PCSAMP_TRIGGER_CALL */
    uint8_t may_differ;   /* bytes, at its own address; in another page, none may */
    uint8_t is_in_module; /* so it may lie anywhere in a page, and be a little patched */
    uint8_t size;
    uint8_t bytes[PCSAMP_TRIGGER_BYTES];
};

/* The file that the plugin's argument "settings=" names. Triggers follow, to its end. */
struct pcsamp_plugin_settings {
    struct pcsamp_run run;
    struct pcsamp_outside_run outside;
    struct pcsamp_build build; /* all zeros if there is none to give */
    /* It runs on Tutor: it has no tasks, and what runs under its last `int $3` is not its own. */
    uint32_t is_sapc;
    uint32_t cache_bytes[PCSAMP_CACHE_LEVELS]; /* for the model of --cycles; or zeros */
    char part[1024];                           /* for PCSAMP_PACKET_OPTIONS */
    int32_t capture;                           /* a descriptor */
    int32_t host;                              /* a socket for the questions below */
};

/* Until the program begins, the plugin asks of each page in which code is about to run. */
struct pcsamp_page_question {
    uint64_t address;
    uint64_t is_user;
    uint8_t bytes[PCSAMP_PAGE_SIZE];
};

struct pcsamp_page_answer {
    uint64_t offset; /* from where the program was linked for, if it has moved */
    uint8_t is_program[PCSAMP_PAGE_SIZE]; /* for a block that starts at each byte */
};

/* ACPI's, where SeaBIOS and OVMF put it, and that of isa-debug-exit. */
static inline int is_power_off_port(uint64_t port)
{
    return port == 0x604 || port == 0xb004 || port == 0xf4;
}

enum pcsamp_deed {
    PCSAMP_DEED_UNKNOWN,
    PCSAMP_DEED_POWER_OFF,
    PCSAMP_DEED_FAULT /* that could not be delivered */
};

/* The CPU that ended the run, at that moment; or else the first, at the end. */
struct pcsamp_culprit {
    enum pcsamp_deed deed;
    uint32_t is_in_handler;                  /* of a fault */
    int32_t vector;                          /* of that, or -1 */
    uint64_t stack[PCSAMP_REPORTED_CALLERS]; /* the innermost first */
};

/* Written to the file that "report=" names: at the end, or when the capture cannot be written. */
struct pcsamp_plugin_report {
    int32_t error;       /* errno */
    uint32_t missed;     /* the kinds of trigger that were given and have not fired */
    uint32_t has_exited; /* by PCSAMP_TRIGGER_EXIT */
    uint64_t untraced;   /* the time before the trace that was kept */
    struct pcsamp_culprit culprit;
};

/* "turns=on" has the CPUs take short turns, and "disks=on" gives disks a fixed speed. These need no
 * recording. */

/* Given the argument "probe", the plugin ends QEMU with one of these as soon as it is loaded. */
enum {
    PCSAMP_PROBE_LOADED = 86,
    PCSAMP_PROBE_STEADIES = 87 /* it can do both of those */
};

/* While this variable is set, the plugin claims the interface of QEMU 11.1, which takes no other.
 */
#define PCSAMP_LATEST_INTERFACE "PCSAMP_LATEST_INTERFACE"

#endif
