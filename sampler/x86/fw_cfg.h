/* QEMU's firmware configuration device. */
#ifndef PCSAMP_FW_CFG_H
#define PCSAMP_FW_CFG_H

/* Whether QEMU itself, and not a boot loader, loaded the kernel. */
int pcsamp_qemu_loaded_kernel(void);
/* 0 if this is not QEMU. */
unsigned pcsamp_qemu_cpu_count(void);
/* Reads up to `size` bytes of that file. False if there is none. */
int pcsamp_qemu_read_file(const char *name, void *contents, unsigned size);

#endif
