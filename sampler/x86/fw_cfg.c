#include "x86/fw_cfg.h"

#include "x86/processors.h"
#include "x86/x86.h"

/* Select an item, then read its bytes. */
enum {
    FW_CFG_SELECT = 0x510,
    FW_CFG_DATA = 0x511,
    FW_CFG_SIGNATURE = 0x00,
    FW_CFG_CPU_COUNT = 0x05,
    FW_CFG_KERNEL_SIZE = 0x08,
    FW_CFG_DIRECTORY = 0x19,
    FW_CFG_NAME_BYTES = 56,
    FW_CFG_MOST_FILES = 4096
};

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

/* False if this is not QEMU. On a real PC those ports could be anything. */
static int open_item(pcsamp_word item)
{
    if (!pcsamp_under_hypervisor())
        return 0;
    select_item(FW_CFG_SIGNATURE);
    if (!read_is("QEMU", 4))
        return 0;
    select_item(item);
    return 1;
}

int pcsamp_qemu_loaded_kernel(void)
{
    return open_item(FW_CFG_KERNEL_SIZE) && read_big_endian(4) != 0;
}

unsigned pcsamp_qemu_cpu_count(void)
{
    return open_item(FW_CFG_CPU_COUNT) ? port_read(FW_CFG_DATA) : 0;
}

int pcsamp_qemu_read_file(const char *name, void *contents, unsigned size)
{
    if (!open_item(FW_CFG_DIRECTORY))
        return 0;
    for (pcsamp_word files = read_big_endian(4) % FW_CFG_MOST_FILES; files > 0; files--) {
        pcsamp_word length = read_big_endian(4), item = read_big_endian(4) >> 16;

        if (!read_is(name, FW_CFG_NAME_BYTES))
            continue;
        select_item(item);
        for (unsigned i = 0; i < length && i < size; i++)
            ((unsigned char *)contents)[i] = port_read(FW_CFG_DATA);
        return 1;
    }
    return 0;
}
