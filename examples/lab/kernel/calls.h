/* What the kernel and its processes agree on. */
#ifndef CALLS_H
#define CALLS_H

/* `int $0x80` takes one of these in EAX, and an argument in EBX. */
enum {
    CALL_WRITE,
    CALL_YIELD,
    CALL_EXIT
};

void ping(void);
void pong(void);

#endif
