/* Any console log, to its end: JSON, wrapped and escaped lines, and a program's own pairs. */
#include <stdint.h>

#include "capture/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool is_code(void *context G_GNUC_UNUSED, Address address)
{
    return address >> 12 == 1;
}

static void add_count(void *sum, Capture *capture G_GNUC_UNUSED,
                      const CaptureSample *sample G_GNUC_UNUSED, guint64 count)
{
    *(guint64 *)sum += count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    guint64 heard = 0, counted = 0;
    g_autoptr(CaptureReader) reader =
        capture_reader_new((CaptureListener){.sample = add_count, .context = &heard});

    capture_reader_know_code(reader, (CodeTest){is_code, NULL});
    if (!capture_reader_feed(reader, data, size, NULL) || !capture_reader_finish(reader, NULL))
        return 0;

    const GPtrArray *captures = capture_reader_captures(reader);
    for (guint i = 0; i < captures->len; i++)
        for (guint cpu = 0; cpu < PCSAMP_CPU_MAX; cpu++)
            counted += ((const Capture *)captures->pdata[i])->cpus[cpu].received;
    g_assert(heard == counted && *capture_reader_why_none(reader));
    return 0;
}
