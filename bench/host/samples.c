/* Prints the samples of the capture on standard input, in order: the flags, the PC, the callers. */
#include <stdio.h>

#include "capture/reader.h"
#include "support/messages.h"

static void print_sample(G_GNUC_UNUSED void *context, G_GNUC_UNUSED Capture *capture,
                         const CaptureSample *sample, G_GNUC_UNUSED guint64 count)
{
    printf("%x %x", sample->fields[PCSAMP_FIELD_FLAGS], sample->pc);
    for (guint32 i = sample->depth; i-- > 0;)
        printf(" %x", sample->callers[i]);
    putchar('\n');
}

int main(void)
{
    g_autoptr(CaptureReader) reader = capture_reader_new((CaptureListener){.sample = print_sample});
    g_autoptr(GError) error = NULL;
    char bytes[BUFSIZ];

    for (size_t size; (size = fread(bytes, 1, sizeof bytes, stdin)) > 0;)
        if (!capture_reader_feed(reader, bytes, size, &error))
            fail("%s", error->message);
    return 0;
}
