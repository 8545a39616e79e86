/* Code whose place tells its whole stack. A walk takes three random steps, such as first_b,
 * second_a and third_b, and ends in the function that is named for them, leaf_bab. That may ask the
 * kernel to run serve_bab. */
#ifndef PATHS_H
#define PATHS_H

#define FUNCTION __attribute__((noinline, noipa))

#define LAST_STEPS(X, before) X(before##a) X(before##b) X(before##c)
#define TWO_STEPS(X, before)                                                                       \
    LAST_STEPS(X, before##a) LAST_STEPS(X, before##b) LAST_STEPS(X, before##c)
#define EACH_PATH(X, prefix) TWO_STEPS(X, prefix##a) TWO_STEPS(X, prefix##b) TWO_STEPS(X, prefix##c)
#define LISTED(name)         name,

/* A system call's number is one of these, or REQUEST_SERVE plus a path's. */
enum {
    REQUEST_EXIT = 100,
    REQUEST_FORK,
    REQUEST_SERVE
};

#define SPIN(turns)                                                                                \
    for (unsigned left = (turns); left > 0; left--)                                                \
    __asm__ volatile("")

#endif
