/* A program's CFI, from .debug_frame and .eh_frame, as the rules that the target can follow. */
#ifndef UNWIND_CFI_H
#define UNWIND_CFI_H

#include "format/unwind.h"
#include "program/program.h"

typedef struct pcsamp_unwind_rule UnwindRule;

typedef enum {
    SPAN_UNKNOWN, /* no CFI, or none that the target can follow */
    SPAN_OUTERMOST,
    SPAN_RULE
} SpanKind;

/* Code that has one rule. It reaches to the next span, or to its section's end. */
typedef struct {
    guint32 start;
    SpanKind kind;
    UnwindRule rule; /* all zero unless SPAN_RULE */
} Span;

typedef struct Cfi Cfi;

/* The program must be ELF, and must outlive the result. */
Cfi *cfi_open(const Program *program);
void cfi_close(Cfi *cfi);

bool cfi_has_eh_frame(const Cfi *cfi);
/* Whether it says anything of that address. */
bool cfi_covers(const Cfi *cfi, const Section *section, Address address);

/* Of Span: the whole section, in order. */
GArray *cfi_spans(const Cfi *cfi, const Section *section);

#endif
