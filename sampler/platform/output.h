/* Where text goes: the program's output function, or a UART. */
#ifndef PCSAMP_OUTPUT_H
#define PCSAMP_OUTPUT_H

#include "pcsampler.h"

/* Takes what it can without waiting, and returns how many bytes that was. */
typedef unsigned pcsamp_outlet(const char *text, unsigned length);

/* 0, or PCSAMP_ERROR_NO_UART. */
int pcsamp_output_check(const PCsamp_config *config);
void pcsamp_output_choose(const PCsamp_config *config);

pcsamp_outlet pcsamp_output;
/* Waits until all is taken. False if the outlet has stalled. */
int pcsamp_write_all(pcsamp_outlet *outlet, const char *text, unsigned length);

/* The platform's: the port of the UART to use if the configuration names none. */
unsigned pcsamp_default_uart(void);

#endif
