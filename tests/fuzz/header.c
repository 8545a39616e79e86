/* The lines that name a capture's programs. */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/header.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("capture", 0);
    ssize_t written = pwrite(file, data, size, 0);
    g_autoptr(CaptureHeader) header = capture_header_read(file);

    g_assert(written == (ssize_t)size && (!header->program || header->program->path));
    for (guint i = 0; i < header->others->len; i++)
        g_assert(((const NamedFile *)header->others->pdata[i])->path);
    close(file);
    return 0;
}
