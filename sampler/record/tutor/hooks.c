/* Linked into a program that uses the sampler, so that `pcsamp record` sees the whole run. */
#include "record/control.h"

/* The machine calls these, and has empty ones of its own. */
void tutor_before_program(void), tutor_after_program(void);

void tutor_before_program(void)
{
    pcsamp_session_begin(0);
}

void tutor_after_program(void)
{
    pcsamp_session_end();
}
