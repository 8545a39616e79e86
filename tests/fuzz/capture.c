/* Any packets, in lines that pass their checks, and any damage to those lines.
 * A line of input is a packet; one that starts with a space is copied as it is, and an empty one
 * starts another capture. */
#include "capture/writer.h"
#include "report_log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *log = NULL;
    size_t length;
    FILE *stream = open_memstream(&log, &length);
    CaptureWriter *writer = capture_writer_new(stream, 0);

    for (const char *line = (const char *)data, *last = line + size, *end;
         (end = memchr(line, '\n', (size_t)(last - line))); line = end + 1) {
        if (line == end) {
            capture_writer_close(writer);
            writer = capture_writer_new(stream, 0);
        } else if (*line == ' ') {
            fwrite(line, 1, (size_t)(end - line), stream);
        } else {
            capture_write_packet(writer, line, (size_t)(end - line));
        }
    }
    capture_writer_close(writer);
    fclose(stream);
    report_log(log, length);
    return 0;
}
