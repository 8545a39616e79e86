/* A run under `pcsamp record`, which samples a program from its start to its end. */
#ifndef PCSAMP_SESSION_H
#define PCSAMP_SESSION_H

/* For the machine, around the program. Outside such a run both do nothing.
 * A null table means the linked-in one, if any. */
void pcsamp_session_begin(const void *unwind_table);
void pcsamp_session_end(void);

/* What `pcsamp record` asks for, once it has been looked for; null outside such a run. */
extern const struct pcsamp_session *pcsamp_session;
extern int pcsamp_loaded_by_qemu; /* found on the way, in any run */
void pcsamp_find_session(void);
unsigned pcsamp_session_output(const char *text, unsigned length);

/* The session samples until the program calls PCsamp_on, and then obeys the program. */
int pcsamp_session_is_in_charge(void);
/* Returns whether it was in charge. */
int pcsamp_session_hand_over(void);

#endif
