/* Fetches the arguments, files and input from QEMU's fw_cfg device. That copies them to memory by
 * itself, so their size adds nothing to a profile. */
#include <string.h>

#include "startup/instructions.h"
#include "system.h"

enum {
    FW_CFG_SELECTOR = 0x510,
    FW_CFG_DATA = 0x511,
    FW_CFG_TRANSFER_ADDRESS = 0x518,
    FW_CFG_SIGNATURE = 0x00,
    FW_CFG_DIRECTORY = 0x19,
    FW_CFG_READ = 2
};

/* The device's numbers are big-endian. */
struct directory_entry {
    uint32_t size;
    uint16_t item, reserved;
    char name[56];
};

struct process __process;

static bool has_fw_cfg(void)
{
    char signature[4];

    out_short(FW_CFG_SELECTOR, FW_CFG_SIGNATURE);
    for (size_t i = 0; i < sizeof signature; i++)
        signature[i] = (char)in_byte(FW_CFG_DATA);
    return memcmp(signature, "QEMU", sizeof signature) == 0;
}

/* The next bytes of the selected item. QEMU is done before the next instruction. */
static void read_item(void *to, size_t size)
{
    uint32_t request[] = {__builtin_bswap32(FW_CFG_READ), __builtin_bswap32(size), 0,
                          __builtin_bswap32((uintptr_t)to)};

    __asm__ volatile("outl %0, %w1"
                     :
                     : "a"(__builtin_bswap32((uintptr_t)request)), "d"(FW_CFG_TRANSFER_ADDRESS),
                       "r"(request), "r"(to)
                     : "memory");
}

/* NULL if the machine was not started by pcsamp. */
static char *fetch_process_file(void)
{
    uint32_t count = 0;

    if (!has_fw_cfg())
        return NULL;
    out_short(FW_CFG_SELECTOR, FW_CFG_DIRECTORY);
    read_item(&count, sizeof count);
    for (count = __builtin_bswap32(count); count > 0; count--) {
        struct directory_entry entry = {0};

        read_item(&entry, sizeof entry);
        if (strcmp(entry.name, PROCESS_FILE) == 0) {
            size_t size = __builtin_bswap32(entry.size);
            char *file = __take_memory(size, sizeof(uint32_t));

            out_short(FW_CFG_SELECTOR, __builtin_bswap16(entry.item));
            read_item(file, size);
            return file;
        }
    }
    return NULL;
}

static struct bytes take_item(char **next)
{
    struct bytes item = {*next + sizeof(uint32_t), *(uint32_t *)*next};

    *next = item.start + (item.size / sizeof(uint32_t) + 1) * sizeof(uint32_t);
    return item;
}

void __receive_process(void)
{
    static char no_name[] = "", *no_arguments[] = {no_name, NULL};
    const struct process_header *header = &__process.header;
    char *next = fetch_process_file();

    if (!next) {
        __process =
            (struct process){.header = {.flags = PROCESS_INPUT_IS_TERMINAL, .argument_count = 1},
                             .arguments = no_arguments};
        return;
    }
    __process = (struct process){.has_host = true, .header = *(struct process_header *)next};
    next += sizeof *header;

    __process.arguments = __take_memory((header->argument_count + 1) * sizeof(char *), 4);
    for (size_t i = 0; i < header->argument_count; i++)
        __process.arguments[i] = take_item(&next).start;
    __process.arguments[header->argument_count] = NULL;

    __process.files = __take_memory(header->file_count * sizeof *__process.files, 4);
    for (size_t i = 0; i < header->file_count; i++) {
        __process.files[i].name = take_item(&next).start;
        __process.files[i].contents = take_item(&next);
    }
    __process.input = take_item(&next);
}
