#include "session.h"

#include "processors.h"
#include "sender.h"
#include "settings.h"
#include "x86.h"

/* QEMU's firmware configuration device: select an item, then read its bytes. */
enum {
    FW_CFG_SELECT = 0x510,
    FW_CFG_DATA = 0x511,
    FW_CFG_SIGNATURE = 0x00,
    FW_CFG_KERNEL_SIZE = 0x08,
    FW_CFG_DIRECTORY = 0x19,
    FW_CFG_NAME_BYTES = 56,
    FW_CFG_MOST_FILES = 4096
};

static struct pcsamp_session session;
const struct pcsamp_session *pcsamp_session;
int pcsamp_loaded_by_qemu;
static int in_charge;

static void select_item(pcsamp_word item)
{
    __asm__ volatile("outw %w0, %w1" : : "a"(item), "d"(FW_CFG_SELECT));
}

static pcsamp_word read_big_endian(unsigned bytes)
{
    pcsamp_word number = 0;

    for (; bytes > 0; bytes--)
        number = number << 8 | port_read(FW_CFG_DATA);
    return number;
}

/* Reads a field of that many bytes, and says whether it holds the text. */
static int read_is(const char *text, unsigned bytes)
{
    int same = 1;

    for (; bytes > 0; bytes--) {
        same &= port_read(FW_CFG_DATA) == (unsigned char)*text;
        text += *text != 0;
    }
    return same;
}

void pcsamp_find_session(void)
{
    /* On a real PC those ports could be anything. */
    if (!pcsamp_under_hypervisor())
        return;
    select_item(FW_CFG_SIGNATURE);
    if (!read_is("QEMU", 4))
        return;

    select_item(FW_CFG_KERNEL_SIZE);
    pcsamp_loaded_by_qemu = read_big_endian(4) != 0;
    select_item(FW_CFG_DIRECTORY);
    for (pcsamp_word files = read_big_endian(4) % FW_CFG_MOST_FILES; files > 0; files--) {
        pcsamp_word size = read_big_endian(4), item = read_big_endian(4) >> 16;

        if (!read_is(PCSAMP_SESSION_FILE, FW_CFG_NAME_BYTES))
            continue;
        select_item(item);
        for (unsigned i = 0; i < size && i < sizeof session; i++)
            ((unsigned char *)&session)[i] = port_read(FW_CFG_DATA);
        pcsamp_session = &session;
        return;
    }
}

unsigned pcsamp_session_output(const char *text, unsigned length)
{
    unsigned left = length;

    __asm__ volatile("rep outsb" : "+S"(text), "+c"(left) : "d"(PCSAMP_SESSION_PORT) : "memory");
    return length;
}

void pcsamp_session_begin(const void *unwind_table)
{
    pcsamp_find_session();
    if (!pcsamp_session)
        return;
    pcsamp_use_unwind_table(unwind_table);
    in_charge = 1;
    pcsamp_uninterrupted(pcsamp_start);
}

void pcsamp_session_end(void)
{
    if (!pcsamp_session)
        return;
    pcsamp_uninterrupted(pcsamp_stop);
    pcsamp_stream_finish();
}

int pcsamp_session_is_in_charge(void)
{
    return in_charge;
}

int pcsamp_session_hand_over(void)
{
    int was_in_charge = in_charge;

    in_charge = 0;
    return was_in_charge;
}
