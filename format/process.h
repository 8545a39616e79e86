/* What pcsamp gives a standard C program in place of an operating system: its arguments, its files
 * and its input, as one file of QEMU's fw_cfg device. */
#ifndef FORMAT_PROCESS_H
#define FORMAT_PROCESS_H

#define PROCESS_FILE "opt/pcsampler/process"

/* Only a standard C program has a section of this name, and it keeps it when it is stripped. */
#define PROCESS_SECTION ".standard_c"

enum {
    PROCESS_INSTRUCTION_CLOCK = 1, /* the TSC counts nanoseconds */
    PROCESS_INPUT_IS_WHOLE = 2,    /* none follows on the console */
    PROCESS_INPUT_IS_TERMINAL = 4
};

/* On the console, input ends with the first. In a pipe, the second makes the next byte data. */
enum {
    PROCESS_END_OF_INPUT = 0x04,
    PROCESS_ESCAPE = 0x10
};

/* Items follow: each argument, a name and the contents for each file, and the input. An item is a
 * word that gives its size, its bytes, and one to four zeros that fill the last word. */
struct process_header {
    __UINT32_TYPE__ flags;
    __UINT32_TYPE__ start_time; /* seconds since 1970 */
    __UINT32_TYPE__ argument_count, file_count;
};

#endif
