/* What everything costs on the model's core, which is like Intel's Ice Lake or AMD's Zen 3.
 * Latencies are in cycles, and rounded. Their sources:
 *
 * [L] LLVM's scheduling models of those two, X86SchedIceLake.td and X86ScheduleZnver3.td.
 * [7] 7-cpu.com's measurements of Broadwell and Skylake, desktops and servers.
 * [K] Linux's Documentation/arch/x86/pti.rst: a load of CR3 is of the order of a hundred cycles.
 * [P] Riku Saikkonen, "Linux I/O port programming mini-HOWTO".
 * [M] Timed in a loop on an Ice Lake Xeon.
 * [-] Our own estimate. */
#ifndef PLUGIN_COSTS_H
#define PLUGIN_COSTS_H

#include "format/outside.h"
#include "plugin/model/operation.h"

enum {
    WIDTH = 4,             /* [-] micro-operations in a cycle: 6 at best [L], but ports conflict */
    WINDOW = 256,          /* [L] instructions in flight */
    MISPREDICTION = 15,    /* [L] */
    TAKEN_BRANCH = 2,      /* [-] from one to the next */
    RETURN_ADDRESSES = 32, /* [-] */

    LINE_BYTES = 64, /* [7] */
    CACHE_WAYS = 8,
    LAST_CACHE_WAYS = 16,
    L1_LATENCY = 5,  /* [L] */
    L2_LATENCY = 14, /* [7] */
    L3_LATENCY = 50,
    MEMORY_LATENCY = 360,
    L2_STREAM = 2, /* [-] from one prefetched line to the next */
    L3_STREAM = 6,
    MEMORY_STREAM = 16,
    MISSES_IN_FLIGHT = 16,
    FORWARDING = 4, /* from a store to a load of the same word */

    TLB_ENTRIES = 64, /* [-] */
    TLB_WAYS = 4,
    SECOND_TLB_ENTRIES = 2048,
    SECOND_TLB_LATENCY = 7,
    PAGE_WALK = 30,

    STRING_START = 30,            /* [M] of a rep */
    STRING_BYTES = 32,            /* [-] that rep movs and rep stos write in a cycle */
    INTERRUPT = 200,              /* [-] to enter a handler; its iret is below */
    IO = 1000 * PCSAMP_MODEL_GHZ, /* [P] a microsecond */
    LOCAL_APIC = 100              /* [-] it is part of the core, so no bus is crossed */
};

typedef struct {
    const char *mnemonics; /* Capstone's, apart by spaces, with * for any letters */
    uint16_t latency;
    uint8_t slots; /* micro-operations */
    Unit unit;
} Cost;

/* The first that matches holds. */
static const Cost costs[] = {
    /* [L] */
    {"mov movabs movzx movap? movup? movdq? movq movd movs? lods? stos? push pop nop endbr* "
     "prefetch* j* ret fld fld1 fldz fst fstp fxch fwait wait",
     0, 1, UNIT_SIMPLE},
    {"call leave", 0, 2, UNIT_SIMPLE},
    {"xchg xadd bswap pushf* scas? cmps? rc?", 2, 3, UNIT_SIMPLE},
    {"pusha* popa* enter loop* cmpxchg*", 5, 10, UNIT_SIMPLE},
    {"mul", 4, 2, UNIT_SIMPLE},
    {"imul bsf bsr ?zcnt popcnt crc32 sh?d pdep pext fadd* fsub* f*com* *comis? f*stsw", 3, 1,
     UNIT_SIMPLE},
    {"fmul* mul?? add?? sub?? min?? max?? cmp*?? pmul* pmadd* aes* cvt* vf*", 4, 1, UNIT_SIMPLE},
    {"fi* f*cw", 6, 3, UNIT_SIMPLE},
    {"fdiv* div?? fsqrt sqrt??", 15, 1, UNIT_DIVIDER},
    /* [M] */
    {"div idiv", 13, 4, UNIT_DIVIDER},
    {"lock", 20, 4, UNIT_SERIAL}, /* also an xchg with memory */
    {"popf* ?fence", 35, 5, UNIT_SERIAL},
    {"segment l?s lcall ljmp retf*", 20, 5, UNIT_SERIAL}, /* a load of a segment register */
    {"rdtsc* rdpmc", 35, 5, UNIT_CLOCK},
    {"pause", 45, 4, UNIT_SERIAL},
    {"iret*", 300, 5, UNIT_SERIAL},
    /* [-] */
    {"fsin* fcos fp* fyl2x* f2xm1 fscale frndint", 80, 40, UNIT_DIVIDER},
    {"cli sti cld std", 4, 5, UNIT_SIMPLE},
    {"clts swapgs", 20, 5, UNIT_SERIAL},
    {"cpuid f*save* f*rstor* xsave* xrstor* f*init clflush*", 100, 5, UNIT_SERIAL},
    {"sys*", 45, 5, UNIT_SERIAL},
    {"int*", INTERRUPT, 5, UNIT_SERIAL},
    {"control invlpg ??msr l?dt ltr lmsw", 200, 5, UNIT_SERIAL}, /* [K] */
    {"in out ins? outs?", IO, 1, UNIT_PORT},
    {"*", 1, 1, UNIT_SIMPLE}};

#endif
