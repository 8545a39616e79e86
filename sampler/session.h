/* A run under `pcsamp record`, which samples a program from its start to its end.
 * Outside such a run both calls do nothing. */
#ifndef PCSAMP_SESSION_H
#define PCSAMP_SESSION_H

/* Just before the program starts. A null table means the linked-in one, if any. */
void pcsamp_session_begin(const void *unwind_table);
/* When it has ended, or faulted. */
void pcsamp_session_end(void);

#endif
