/* The callers of a stopped CPU, found by libdw: from the kernel's CFI, or else by frame pointer. */
#ifndef RECORD_BACKTRACE_H
#define RECORD_BACKTRACE_H

#include "capture/capture.h"
#include "gdb/guest.h"
#include "program/program.h"

typedef struct Backtracer Backtracer;

/* The stub must take physical addresses. The program must outlive the result. */
Backtracer *backtracer_new(Gdb *gdb, const Program *program);
void backtracer_free(Backtracer *tracer);

/* Gives the sample up to `depth` callers, and the flags that say how far to trust them. */
void backtrace_cpu(Backtracer *tracer, const GuestCpu *cpu, guint depth, CaptureSample *sample);

#endif
