/* Devices, and the table through which a program reaches the monitor's drivers. */
#ifndef SYSAPI_H
#define SYSAPI_H

#include "sapc_defs.h"

#define KBMON         0 /* the screen and keyboard */
#define COM1          1
#define COM2          2
#define COM3          3
#define COM4          4
#define DEBUG_CONSOLE 99
#define CONSOLE       100 /* whichever device sys_get_console_dev() names */

#define MAXDEVS    10
#define MAXSYSDEVS 101
#define MAXNAME    20

#define ESCAPE_TO_TUTOR 3 /* ^C */
#define EOFCHAR         4 /* ^D */

SAPC_BEGIN_DECLS

/* These return -1 for an absent device. */

/* Sends a newline as CR LF, and drops NUL. A negative device means all. Returns 0. */
int putc(int dev, char ch);
/* Waits for a key. CR becomes a newline, ^D is EOF and ^C a breakpoint. CONSOLE echoes. */
int getc(int dev);
int rawputc(int dev, char ch);
int rawgetc(int dev);
/* Whether a character is waiting. */
int readyc(int dev);
int devcontrol(int dev, int function, void *argument);
int devdescript(int dev, char *description);
/* Empty for an absent device. */
char *devname(int dev);

void breakpoint(void);
#define breakpoint() __asm__ __volatile__("int $3")

typedef unsigned long (*PFIL)(int, unsigned long);
typedef int (*PFI)(int);
typedef int (*PFIC)(int, char);
typedef int (*PFIIP)(int, int, void *);
typedef int (*PFIP)(int, char *);

typedef struct sys_dev_struct {
    PFIL devinit;
    PFIC devputc;
    PFI devgetc;
    PFI devreadyc;
    PFIIP devcontrol;
    PFIP devdescript;
    char devname[MAXNAME];
} Sys_Device;

typedef struct {
    Sys_Device *devtab; /* MAXSYSDEVS of them */
    void (*enter_kernel)(void);
    void (*exit_kernel)(void);
    int (*read_uport)(int port);
    int (*write_uport)(int port, unsigned char value);
    int (*install_dev)(int dev, Sys_Device *driver);
    int (*deinstall_dev)(int dev);
    int (*get_console_dev)(void);
    void (*set_console_dev)(int dev);
    int (*get_hostline_dev)(void);
    void (*set_hostline_dev)(int dev);
    int (*get_debugline_dev)(void);
    void (*set_debugline_dev)(int dev);
    void (*cons_set_vt100_mode)(int on);
    int (*cons_get_vt100_mode)(void);
    void (*com_readbuf)(int dev, char *buffer, int count);
    int (*com_cts)(int dev);
    int (*com_get_baudrate)(int dev);
    int (*com_set_baudrate)(int dev, int rate);
    void (*com_enable_rints)(int dev);
    void (*com_disable_rints)(int dev);
    void (*com_fast_trans_mode)(int dev, int on);
    void (*hard_reset_now)(void);
} SysAPI2;

/* Set by init_devio. */
extern SysAPI2 *sysapi2;

/* The obsolete table, which no monitor here fills in. */
typedef struct dev_struct {
    PFIL devinit;
    PFIC devputc;
    PFI devgetc;
    PFI devreadyc;
} Device;

typedef struct {
    Device *devtab;
} SysAPI;

extern SysAPI *sysapi;

SAPC_END_DECLS

/* The monitor's own pointer to the table, which is good even before init_devio. */
#define SAPC_TABLE (*(SysAPI2 **)0x55104)

#define sys_init(dev, memory)               SAPC_TABLE->devtab[dev].devinit(dev, memory)
#define sys_putc(dev, ch)                   SAPC_TABLE->devtab[dev].devputc(dev, ch)
#define sys_getc(dev)                       SAPC_TABLE->devtab[dev].devgetc(dev)
#define sys_readyc(dev)                     SAPC_TABLE->devtab[dev].devreadyc(dev)
#define sys_devcontrol(dev, function, data) SAPC_TABLE->devtab[dev].devcontrol(dev, function, data)
#define sys_devdescript(dev, text)          SAPC_TABLE->devtab[dev].devdescript(dev, text)
#define sys_devname(dev)                    SAPC_TABLE->devtab[dev].devname

#define sys_enter_kernel()                  SAPC_TABLE->enter_kernel()
#define sys_exit_kernel()                   SAPC_TABLE->exit_kernel()
#define sys_read_uport(port)                SAPC_TABLE->read_uport(port)
#define sys_write_uport(port, value)        SAPC_TABLE->write_uport(port, value)
#define sys_install_dev(dev, driver)        SAPC_TABLE->install_dev(dev, driver)
#define sys_deinstall_dev(dev)              SAPC_TABLE->deinstall_dev(dev)
#define sys_get_console_dev()               SAPC_TABLE->get_console_dev()
#define sys_set_console_dev(dev)            SAPC_TABLE->set_console_dev(dev)
#define sys_get_hostline_dev()              SAPC_TABLE->get_hostline_dev()
#define sys_set_hostline_dev(dev)           SAPC_TABLE->set_hostline_dev(dev)
#define sys_get_debugline_dev()             SAPC_TABLE->get_debugline_dev()
#define sys_set_debugline_dev(dev)          SAPC_TABLE->set_debugline_dev(dev)
#define sys_cons_set_vt100_mode(on)         SAPC_TABLE->cons_set_vt100_mode(on)
#define sys_cons_get_vt100_mode()           SAPC_TABLE->cons_get_vt100_mode()
#define sys_com_readbuf(dev, buffer, count) SAPC_TABLE->com_readbuf(dev, buffer, count)
#define sys_com_cts(dev)                    SAPC_TABLE->com_cts(dev)
#define sys_com_get_baudrate(dev)           SAPC_TABLE->com_get_baudrate(dev)
#define sys_com_set_baudrate(dev, rate)     SAPC_TABLE->com_set_baudrate(dev, rate)
#define sys_com_enable_rints(dev)           SAPC_TABLE->com_enable_rints(dev)
#define sys_com_disable_rints(dev)          SAPC_TABLE->com_disable_rints(dev)
#define sys_com_fast_trans_mode(dev, on)    SAPC_TABLE->com_fast_trans_mode(dev, on)
#define sys_hard_reset_now()                SAPC_TABLE->hard_reset_now()

#endif

/* So many programs have an init of their own that stdio.h leaves this one undeclared. */
#ifndef SAPC_HIDE_INIT
SAPC_BEGIN_DECLS
unsigned long init(int dev, unsigned long mem_start);
SAPC_END_DECLS
#endif
