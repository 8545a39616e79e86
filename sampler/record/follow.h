/* The loader's sampler obeys a program that holds only the core, by watching that core's state. */
#ifndef PCSAMP_FOLLOW_H
#define PCSAMP_FOLLOW_H

/* Comes before pcsamp_session_begin. */
void pcsamp_follow_program(void);

#endif
