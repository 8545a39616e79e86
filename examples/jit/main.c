/* Runs six formulas in turn through a small JIT; `make example-jit` profiles it.
 * Their code has no branch but its loop, so the program can print what share of the generated
 * instructions each one ran: the answer that a profile must find. */
#include <stdio.h>

#include "cache.h"

enum {
    ROUNDS = 100
};

typedef struct {
    Method method;
    unsigned terms;
    unsigned sum, instructions_run;
} Job;

#define JOB(method_name, count, text)                                                              \
    {                                                                                              \
        .method = {.name = (method_name),                                                          \
                   .expression = (text),                                                           \
                   .file = __FILE__,                                                               \
                   .line = __LINE__},                                                              \
        .terms = (count)                                                                           \
    }

static Job jobs[] = {
    JOB("squares", 25000, "x * x"),
    JOB("cubic", 30000, "((3 * x + 5) * x - 7) * x + 11"),
    JOB("gray_code", 14000, "x ^ x * 2"),
    JOB("lowest_bit", 36000, "x & 0 - x"),
    JOB("scramble", 22000, "(x * 2654435761 ^ x) * 40503 | 1"),
    JOB("triangle", 8000, "x * (x + 1)"),
};

#define JOBS_END (jobs + sizeof jobs / sizeof *jobs)

static void run(Job *job)
{
    Sum *sum = cache_fetch(&job->method);
    const Code *code = &job->method.code;

    job->sum = sum(job->terms);
    job->instructions_run += code->instructions + (job->terms - 1) * code->instructions_in_loop;
}

int main(void)
{
    unsigned all = 0;

    for (int round = 0; round < ROUNDS; round++) {
        for (Job *job = jobs; job < JOBS_END; job++)
            run(job);
    }
    for (const Job *job = jobs; job < JOBS_END; job++)
        all += job->instructions_run;

    printf("%-10s  %6s  %8s  %10s  %5s  %s\n", "method", "share", "compiled", "sum", "terms", "of");
    for (const Job *job = jobs; job < JOBS_END; job++) {
        unsigned hundredths = (unsigned)((10000ULL * job->instructions_run + all / 2) / all);
        printf("%-10s  %2u.%02u%%  %8u  %10u  %5u  %s\n", job->method.name, hundredths / 100,
               hundredths % 100, job->method.compilations, job->sum, job->terms,
               job->method.expression);
    }
    return 0;
}
