/* The monitor's parameter page. The pointers' types are in sysapi.h. */
#ifndef PARAMS_H
#define PARAMS_H

#define PARAM        0x55000
#define TUTOR_SYSAPI (*(SysAPI **)(PARAM + 0x100))
#define SYS_API      (*(SysAPI2 **)(PARAM + 0x104))

/* In EDX at an `int $3`, this asks the monitor to end with the status in EAX. It spells "exit". */
#define TUTOR_EXIT_MAGIC 0x74697865

#define DEFAULT_HOSTLINE_DEV 2
#define DEFAULT_BAUDRATE     9600

#endif
