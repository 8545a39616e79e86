/* The profile: named stacks, each with a value for every event, and an account of the run.
 * A "weight" is a value of the chosen event. Every view and export reads this and nothing else. All
 * of its text is valid UTF-8 with no control characters. An `index` is the item's place in its
 * array in Profile. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include <glib.h>
#include <obstack.h>
#include <stdbool.h>

#include "capture/ending.h"
#include "format/outside.h"
#include "object/program.h"
#include "profile/event.h"
#include "support/warnings.h"

typedef struct {
    guint index;
    const char *path;
    const char *name; /* the path's last part */
    Address offset;   /* the address at run time less the address in the file */
    guint file_bits;  /* of the addresses in its file, which may have been converted to ELF32 */
    bool has_lines, is_named_from_list;
    bool is_excerpt; /* only the code that ran is known, from the capture */
    /* Where its code lies at run time, and where that begins in the file. All 0 if it has none. */
    Address code_start, code_end;
    guint64 code_file_offset;
    const Program *program; /* these two are for the model's own files */
    struct Symbolizer *symbolizer;
} Module;

typedef enum {
    FUNCTION_COMPILED,
    FUNCTION_GENERATED,
    FUNCTION_UNKNOWN, /* "[unknown: ...]": stands for all addresses with one reason */
    FUNCTION_MARKER   /* such as "[idle]" as a leaf, or "[cut stack]" as a caller */
} FunctionKind;

typedef struct Function {
    guint index;
    FunctionKind kind;
    const char *name;       /* demangled, and unique in the profile: "helper (a.c)" */
    const char *plain_name; /* before it was made unique */
    const char *qualifier;  /* what tells it from its program's namesakes, or NULL */
    const char *symbol;     /* as the linker knows it */
    const char *why;        /* for FUNCTION_UNKNOWN, the cause and the cure; otherwise NULL */
    const Module *module;   /* or NULL */
    const char *stage;      /* such as "[firmware]", if it is boot code with no symbols; or NULL */
    const char *file;       /* or NULL; equal paths are one pointer */
    guint line;             /* of its definition, or 0 */
    bool only_inlined;      /* it was never seen as a function of its own */
    bool is_idle;
    bool is_user_code;   /* it stands for user programs whose files were not given */
    guint64 self, total; /* weights; a stack counts once in `total`, however it recurses */
    guint64 *values;     /* its own of each event; the first is `self` */
    const void *origin;  /* its SourceFunction or NULL, for the model's own files */
    /* If it stands for time with interrupts off: the function in which they came back on. */
    const struct Function *masked_until;
} Function;

typedef struct {
    const Function *function;
    const char *file; /* or NULL */
    guint line;       /* or 0 */
} Frame;

/* A piece of machine code with a name: a symbol, or one load of a generated method. */
typedef struct {
    Address address; /* in the file's terms, if it has a module */
    guint32 size;
    const guint8 *bytes;  /* or NULL */
    const Module *module; /* NULL for generated code */
    const char *symbol;   /* likewise; as the file spells it, so not always printable */
    bool is_global, is_overlay;
    const void *origin; /* its Symbol or Method, for the model's own files */
} Code;

/* From this address on, code was seen to run in a mode. */
typedef struct {
    Address address; /* in its file */
    FarAddress far;
    guint bits;
} SeenMode;

/* Locations share an address when different code was there. */
typedef struct {
    guint index;
    Address address;         /* at run time: a sampled PC, or a return address less one */
    Address file_address;    /* the same byte in its module's file, or in its Code */
    const Module *module;    /* or NULL */
    const Code *code;        /* or NULL */
    bool idle;               /* just after a hlt; then frames[0] is "[idle]" */
    bool in_unknown_program; /* user code that no one file accounts for */
    bool continues_function; /* as a call, it only leads to the rest of frames[0]'s function */
    FarAddress far;
    guint frame_count; /* at least 1 */
    Frame frames[];    /* innermost first: inlined functions, and last the real one */
} Location;

typedef struct {
    guint index;
    const char *name; /* unique among the tasks, or among the marks */
    const char *plain_name;
    guint32 id; /* a task's */
} Label;

/* What views and filters call the lack of a task or a mark. */
#define NO_LABEL_NAME "[none]"

/* The function that stands for user programs whose files were not given. */
#define USER_CODE_NAME "[unknown: user code]"

/* A call that was under way. Stacks share their outer callers, and so form a tree. */
typedef struct Caller {
    guint index;
    const Location *location;
    const struct Caller *caller; /* NULL for the outermost; otherwise its index is lower */
} Caller;

/* Beside enum pcsamp_sample_flag. */
enum {
    STACK_UNVOUCHED = 1 << 8,    /* it may have further callers, which the recorder did not see */
    STACK_FOLDED = 1 << 9,       /* laps of a recursion are left out */
    STACK_PREEMPTED = 1 << 10,   /* it waited, and an interrupt had taken the CPU from it */
    STACK_IN_INTERRUPT = 1 << 11 /* only a recorder outside the guest tells */
};

/* Only in an exact profile can two stacks be alike in all but their values. One that has calls
 * ends in the function that was called, and not in one that is inlined there. */
typedef struct {
    guint index;
    guint16 cpu;
    guint16 flags;            /* enum pcsamp_sample_flag, but never _UNORDERED; and the above */
    const Label *task, *mark; /* or NULL */
    const Location *leaf;
    const Caller *caller; /* or NULL */
    guint64 values[];     /* one for each event */
} Stack;

static inline guint64 stack_weight(const Stack *stack)
{
    return stack->values[0];
}

/* A stack's part of the timeline: one sample, or what an exact profile counted in an interval. */
typedef struct {
    double time; /* seconds of sampling before it; sample periods if the rate is unknown */
    const Stack *stack;
    const Event *event;
    guint64 value;
    double span; /* in an exact profile: the seconds that it covers, with `time` in the middle */
} Sample;

/* Traps, masked stretches or a task's running: several that are alike. Times are in seconds. */
typedef struct {
    enum pcsamp_interval_kind kind;
    guint vector; /* a trap's plus one, or 0 */
    /* Where they began: for a trap, in its handler. It has no values, and for running no leaf. */
    const Stack *stack;
    const Location *end; /* of a masked stretch; NULL if the run ended first */
    guint64 count;
    double total;
    double longest, start; /* of that one */
    guint track;           /* of a slice: equal for those of one stack; 0 if that is not known */
    Address address;       /* of a page fault */
} TimedInterval;

/* Such as "system call". */
const char *interval_kind_name(enum pcsamp_interval_kind kind);

/* What only a recorder outside the guest knows. */
typedef struct {
    bool is_used;
    guint running_cpus; /* at least 1; one that never started has no part in the run's time */
    bool knows_idle, knows_rings, has_intervals, is_traced;
    bool is_on_wall_clock; /* instructions took as long as the host needed for each */
    bool is_from_reset;
    bool missed_program;     /* none of it ran */
    bool was_interrupted;    /* by a timeout or a signal, with a CPU at work */
    bool was_stopped;        /* --stop-at or PCsamp_off had turned it off when the run ended */
    bool is_of_one_function; /* by --only; the duration is still that of the run */
    bool missed_stop;        /* the function of --stop-at never ran */
    const char *part;        /* such as "--only parse"; "" for the whole run, and NULL if unknown */
    guint32 cache_bytes[PCSAMP_CACHE_LEVELS]; /* of the model; or zeros */
    guint64 instructions;
    double idle; /* in seconds */
    struct {
        guint64 instructions;
        double idle;
    } cpus[PCSAMP_CPU_MAX];
} OutsideAccount;

/* Of the whole run, whatever the filters. taken = kept + overwritten + dropped + lost. */
typedef struct {
    const Event *event; /* that those count: the recording's default */
    guint32 clock;      /* its place in PCSAMP_CLOCK_NAMES; 0 if unknown */
    const char *clock_name;
    bool is_clock_external; /* only the kernel knows its periods */
    guint flags;            /* enum pcsamp_run_flag */
    guint32 rate_asked, seed, depth, cpus;
    double rate;           /* achieved, in samples a second on each CPU; 0 if unknown */
    double duration;       /* seconds; 0 if unknown */
    double least_duration; /* which an unfinished capture may yet tell */
    double overhead;       /* the sampler's share of that, from 0 to 1; negative if unknown */
    double sending;        /* the part of that share that went on sending a stream */
    guint64 taken, kept, overwritten, dropped, lost;
    gint64 missed;       /* ticks that never came; negative if unknown */
    guint64 delayed;     /* of what passed the filters: samples of time with interrupts off */
    bool flags_late;     /* some sample has PCSAMP_SAMPLE_LATE */
    guint64 timed, late; /* as in struct pcsamp_run */
    guint64 damaged_lines;
    guint64 idle, approximate, cut, corrupt, unvouched, folded; /* of what passed the filters */
    OutsideAccount outside;
    Ending ending;                         /* of merged runs, the first crash or else the first */
    const char *ending_name, *ending_text; /* NULL if it is unknown */
    const char *why_unrepeatable; /* or NULL: nothing shows that another run would differ */
    bool complete;
    bool from_histogram;
    bool lacks_totals; /* a histogram's head is missing: more were taken and lost than is known */
    guint captures_in_log, captures_taken;
    guint capture_number; /* of the first that was taken, from 1 */
} Account;

typedef struct {
    guint64 count;
    double seconds; /* without the cost of measuring; NAN without a TSC */
    double share;   /* of the run, from 0 to 1; or NAN */
} RemapTotal;

typedef struct {
    guint32 window, size; /* of a window's sum; size 0 is all that found the table full */
    const Label *task;    /* of a task's sum; NULL is outside any task */
    RemapTotal cost;
} RemapSum;

/* The cost of remaps. Of the filters, only that of tasks applies. */
typedef struct {
    GArray *windows, *tasks; /* of RemapSum, the costliest first */
    RemapTotal total;
    double measuring; /* the seconds that measuring all remaps took, whatever the filter */
    bool has_other_filters;
} RemapSummary;

typedef struct {
    Account account;
    const Architecture *architecture;
    GPtrArray *events;                  /* of Event */
    const Event *event;                 /* the chosen one, which is the first */
    const Event *calls, *waiting;       /* or NULL */
    const Event *instructions, *cycles; /* likewise */
    guint64 weight;                     /* of all stacks, which are those that passed the filters */
    bool has_callers;                   /* some stack has one */
    bool hides_inlining;
    const char *filters; /* as options, such as "--task sh --user"; or "" */

    GPtrArray *modules;   /* of Module; the program is the first */
    GPtrArray *functions; /* of Function; a filter may leave some on no stack */
    GPtrArray *locations; /* of Location: likewise */
    GPtrArray *callers;   /* of Caller */
    GPtrArray *stacks;    /* of Stack */
    GPtrArray *tasks;     /* of Label */
    GPtrArray *marks;     /* of Label */
    GArray *timeline;     /* of Sample, by time; NULL unless asked for, and for a histogram */
    GArray *waits; /* likewise, for the event `waiting` alone; these overlap, and have no order */
    GPtrArray *code_maps;       /* of CodeMap, for each capture that has one */
    GArray *intervals;          /* of TimedInterval */
    GArray *trace;              /* likewise, each a slice, by their starts and callers first */
    GArray *last_steps;         /* likewise, by CPU, if the run crashed; whatever the filters */
    bool has_divided_intervals; /* --from or --to falls among some that are alike */
    GHashTable *seen_modes;     /* by Symbol, an array of SeenMode in any order */
    RemapSummary remaps;
    Warnings *warnings;

    GStringChunk *strings;
    struct obstack memory;
    GHashTable *short_paths;
} Profile;

Profile *profile_new(void);
void profile_free(Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Zeros, or a copy, that live as long as the profile. */
void *profile_allocate(Profile *profile, gsize size);
void *profile_copy(Profile *profile, const void *bytes, gsize size);
/* A printable copy that lives as long as the profile; equal texts are one pointer. Keeps NULL. */
const char *profile_text(Profile *profile, const char *text);

/* NULL if there is none. */
const Event *profile_event_named(const Profile *profile, const char *name);

guint64 profile_total_of(const Profile *profile, const Event *event);

/* From a stack's or a function's values; 0 if the profile has no calls. */
static inline guint64 calls_in(const Profile *profile, const guint64 *values)
{
    return profile->calls ? values[profile->calls->index] : 0;
}

/* Whether calls are there to be shown beside the chosen event. */
static inline bool profile_shows_calls(const Profile *profile)
{
    return profile->calls && profile->calls != profile->event && profile->event != profile->waiting;
}

/* A task also answers to its id. The label may be NULL. */
bool label_is_named(const Label *label, const char *name, bool is_task);

/* The shortest end of a frame's or a function's file that no other has: mostly its last part. */
const char *profile_short_path(const Profile *profile, const char *file);

/* The function that holds the location's code, and any that is inlined there. */
static inline const Function *location_function(const Location *location)
{
    return location->frames[location->frame_count - 1].function;
}

/* The name of the program that holds its code, or of what stands for one. */
const char *location_program(const Location *location);

/* Sets `frames`, an array of const Frame *, to all of the stack's, the outermost first. */
void stack_frames(const Stack *stack, GPtrArray *frames);

#endif
