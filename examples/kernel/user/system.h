/* The system calls: the number in EAX, and the arguments in EBX and ECX. */
#ifndef SYSTEM_H
#define SYSTEM_H

enum {
    SYSTEM_EXIT,
    SYSTEM_PRINT, /* text */
    SYSTEM_RANDOM /* an array, and how many numbers to store in it */
};

static inline void call_system(int number, const void *pointer, unsigned count)
{
    __asm__ volatile("int $0x80" : : "a"(number), "b"(pointer), "c"(count) : "memory");
}

/* Where a user program starts. It ends with SYSTEM_EXIT. */
void program(void);

#endif
