#include "record/session.h"

#include "x86/fw_cfg.h"

const struct pcsamp_session *pcsamp_find_session(void)
{
    static struct pcsamp_session session;

    return pcsamp_qemu_read_file(PCSAMP_SESSION_FILE, &session, sizeof session) ? &session : 0;
}

unsigned pcsamp_session_output(const char *text, unsigned length)
{
    unsigned left = length;

    __asm__ volatile("rep outsb" : "+S"(text), "+c"(left) : "d"(PCSAMP_SESSION_PORT) : "memory");
    return length;
}
