#include "record/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "capture/reader.h"
#include "support/command.h"
#include "support/messages.h"
#include "support/output.h"

enum {
    FILE_POLL_MILLISECONDS = 20,
    PROGRESS_MILLISECONDS = 200
};

struct Source {
    char *path;
    int descriptor;
    bool is_file;
    bool is_serial;
    struct termios found;
};

static int baud = 115200;
static volatile sig_atomic_t interrupted;

const GOptionEntry source_options[] = {
    {"baud", 0, 0, G_OPTION_ARG_INT, &baud, "The serial device's speed (115200)", "N"},
    G_OPTION_ENTRY_NULL};

static speed_t chosen_speed(void)
{
    static const struct {
        int baud;
        speed_t speed;
    } speeds[] = {{1200, B1200},       {2400, B2400},       {4800, B4800},      {9600, B9600},
                  {19200, B19200},     {38400, B38400},     {57600, B57600},    {115200, B115200},
                  {230400, B230400},   {460800, B460800},   {921600, B921600},  {1000000, B1000000},
                  {1500000, B1500000}, {2000000, B2000000}, {3000000, B3000000}};

    for (size_t i = 0; i < G_N_ELEMENTS(speeds); i++)
        if (speeds[i].baud == baud)
            return speeds[i].speed;
    fail_usage("--baud %d is not a standard speed, such as 9600, 115200 or 921600", baud);
}

static void make_raw(Source *source, speed_t speed)
{
    struct termios raw = source->found;

    cfmakeraw(&raw);
    /* A three-wire cable has neither a carrier nor flow control. */
    raw.c_cflag = (raw.c_cflag | CLOCAL | CREAD) & ~(tcflag_t)(CSTOPB | CRTSCTS);
    raw.c_iflag &= ~(tcflag_t)IXOFF;
    if (cfsetspeed(&raw, speed) != 0 || tcsetattr(source->descriptor, TCSANOW, &raw) != 0)
        fail("cannot set %s to %d baud: %s", source->path, baud, g_strerror(errno));
}

static void note_interruption(int number)
{
    interrupted = number;
}

static void handle_signals(void (*handler)(int))
{
    signal(SIGINT, handler);
    signal(SIGTERM, handler);
    signal(SIGHUP, handler);
}

Source *source_open(const char *path)
{
    speed_t speed = chosen_speed();
    bool is_input = g_str_equal(path, "-");
    Source *source = g_new0(Source, 1);
    struct stat status;

    output_protect(path);
    source->path = g_strdup(is_input ? "standard input" : path);
    /* Without O_NONBLOCK, opening waits for a carrier, or for a named pipe's writer. */
    source->descriptor =
        is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (source->descriptor < 0 || fstat(source->descriptor, &status) != 0)
        fail("cannot open %s: %s%s", source->path, g_strerror(errno),
             errno == EACCES && g_str_has_prefix(path, "/dev/")
                 ? "; serial devices usually belong to the group dialout"
                 : "");
    if (S_ISDIR(status.st_mode))
        fail("%s is a directory; name a serial device, a pipe or a file", source->path);

    source->is_file = S_ISREG(status.st_mode);
    /* The user's own terminal stays as it is, so that Ctrl-C works. */
    source->is_serial = tcgetpgrp(source->descriptor) != getpgrp() &&
                        tcgetattr(source->descriptor, &source->found) == 0;
    if (source->is_serial)
        make_raw(source, speed);
    handle_signals(note_interruption);
    return source;
}

void source_close(Source *source)
{
    if (source->is_serial)
        tcsetattr(source->descriptor, TCSANOW, &source->found);
    handle_signals(SIG_DFL);
    close(source->descriptor);
    g_free(source->path);
    g_free(source);
}

/* A log that a new run has truncated is followed from its new start. */
static void wait_for_growth(const Source *source, int milliseconds)
{
    struct stat status;

    if (fstat(source->descriptor, &status) == 0 &&
        status.st_size < lseek(source->descriptor, 0, SEEK_CUR))
        lseek(source->descriptor, 0, SEEK_SET);
    else
        poll(NULL, 0, MIN(milliseconds, FILE_POLL_MILLISECONDS));
}

ssize_t source_read(Source *source, char *buffer, size_t size, int milliseconds)
{
    struct pollfd request = {.fd = source->descriptor, .events = POLLIN};

    if (interrupted)
        return SOURCE_ENDED;
    if (poll(&request, 1, milliseconds) <= 0)
        return 0;

    ssize_t length = read(source->descriptor, buffer, size);
    if (length > 0)
        return length;
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (length < 0 && !(errno == EIO && source->is_serial))
        fail("cannot read %s: %s", source->path, g_strerror(errno));
    if (!source->is_file)
        return SOURCE_ENDED;
    wait_for_growth(source, milliseconds);
    return 0;
}

static bool has_whole_capture(const CaptureReader *reader)
{
    const Capture *latest = capture_reader_latest(reader);

    return latest && latest->ended && !latest->discarded;
}

static void count_sample(void *total, G_GNUC_UNUSED Capture *capture,
                         G_GNUC_UNUSED const CaptureSample *sample, guint64 count)
{
    *(guint64 *)total += count;
}

bool source_record(const char *path, double seconds, FILE *capture)
{
    guint64 samples = 0;
    g_autoptr(CaptureReader) reader =
        capture_reader_new((CaptureListener){.sample = count_sample, .context = &samples});
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(GError) error = NULL;
    Source *source = source_open(path);
    bool shows_progress = isatty(STDERR_FILENO), in_time = true;
    char bytes[BUFSIZ];

    while (!has_whole_capture(reader) && in_time) {
        ssize_t length = source_read(source, bytes, sizeof bytes, PROGRESS_MILLISECONDS);

        if (length == SOURCE_ENDED || !capture_reader_feed(reader, bytes, (gsize)length, &error))
            break;
        fwrite(bytes, 1, (size_t)length, capture);
        if (shows_progress)
            fprintf(stderr, "\r%" G_GUINT64_FORMAT " samples; Ctrl-C stops ", samples);
        in_time = seconds <= 0 || g_timer_elapsed(timer, NULL) < seconds;
    }
    if (shows_progress)
        fputc('\n', stderr);
    if (error)
        warn("%s: %s", source->path, error->message);
    source_close(source);
    return in_time;
}
