#include "qemu/typist.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "support/messages.h"

enum {
    COM1_PORT = 0x3f8,
    COM2_PORT = 0x2f8,
    UART_INTERRUPT_ENABLE = 1,
    UART_LINE_STATUS = 5,
    UART_RECEIVE_INTERRUPT = 1,
    UART_DATA_READY = 1
};

/* Microseconds that the emulated CPU has run, so that a busy host changes nothing. */
enum {
    IDLE_PROOF = 300,       /* a state that comes back after this long is a waiting loop's */
    SHORT_PATIENCE = 10000, /* for a program that is never idle */
    LONG_PATIENCE = 250000
};

enum {
    LOOK_INTERVAL = 1000,    /* wall-clock microseconds */
    BOOT_PATIENCE = 2000000, /* likewise */
    STATES_REMEMBERED = 64
};

typedef struct {
    guint hash; /* of the registers and the top of the stack */
    gint64 time;
} State;

struct Typist {
    const Qemu *qemu;
    Monitor *monitor;
    char keys[4096];
    size_t next_key, key_count;
    bool input_has_ended, said_so;
    bool is_listening; /* before that, a key could be lost when the UART is set up */
    bool key_is_wanted;
    char *cpu_statistics; /* a file under /proc */
    gint64 started, last_look;
    gint64 patience;
    gint64 key_taken; /* by the CPU's time; -1 until that is seen */
    State states[STATES_REMEMBERED];
    guint state_count;
};

Typist *typist_new(const Qemu *qemu, Monitor *monitor)
{
    Typist *typist = g_new(Typist, 1);

    *typist = (Typist){.qemu = qemu,
                       .monitor = monitor,
                       .started = g_get_monotonic_time(),
                       .input_has_ended = qemu->input_kind == INPUT_GIVEN,
                       .patience = LONG_PATIENCE,
                       .key_taken = -1};
    return typist;
}

void typist_free(Typist *typist)
{
    g_free(typist->cpu_statistics);
    g_free(typist);
}

bool typist_has_keys(const Typist *typist)
{
    return typist->next_key < typist->key_count;
}

bool typist_wants_keys(const Typist *typist)
{
    return !typist_has_keys(typist) && !typist->input_has_ended;
}

void typist_read_keys(Typist *typist)
{
    char bytes[sizeof typist->keys / 2];
    ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);

    typist->next_key = 0;
    typist->input_has_ended = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
    typist->key_count = input_encode(typist->qemu->input_kind, bytes, (size_t)MAX(count, 0),
                                     typist->input_has_ended, typist->keys);
}

void typist_saw_output(Typist *typist)
{
    typist->is_listening = true;
}

void typist_saw_request(Typist *typist)
{
    typist->key_is_wanted = true;
}

/* Falls back on the wall clock where /proc does not say. */
static gint64 cpu_time(Typist *typist)
{
    g_autofree char *statistics = NULL;

    if (!typist->cpu_statistics) {
        g_autofree char *cpus = monitor_ask(typist->monitor, "info cpus");
        const char *thread = strstr(cpus, "thread_id=");

        typist->cpu_statistics =
            g_strdup_printf("/proc/%d/task/%ld/schedstat", typist->qemu->process,
                            thread ? strtol(strchr(thread, '=') + 1, NULL, 10) : 0);
    }
    if (!g_file_get_contents(typist->cpu_statistics, &statistics, NULL, NULL))
        return g_get_monotonic_time();
    return g_ascii_strtoll(statistics, NULL, 10) / 1000;
}

static int uart_port(int com, int offset)
{
    return (com == 1 ? COM1_PORT : COM2_PORT) + offset;
}

static bool interrupts_for_keys(const Typist *typist, int com)
{
    g_autofree char *enabled =
        monitor_ask(typist->monitor, "i /b %#x", uart_port(com, UART_INTERRUPT_ENABLE));

    return *enabled && monitor_number_after(enabled, "= ") & UART_RECEIVE_INTERRUPT;
}

bool typist_is_at_wrong_port(const Typist *typist)
{
    int console = typist->qemu->console;

    return interrupts_for_keys(typist, 3 - console) && !interrupts_for_keys(typist, console);
}

static bool is_listening(Typist *typist)
{
    if (!typist->is_listening)
        typist->is_listening = interrupts_for_keys(typist, typist->qemu->console) ||
                               g_get_monotonic_time() - typist->started > BOOT_PATIENCE;
    return typist->is_listening;
}

static bool key_is_on_its_way(const Typist *typist)
{
    int unread = 0;

    return ioctl(typist->qemu->console_input, FIONREAD, &unread) == 0 && unread > 0;
}

/* The state was read between those two times. */
static bool has_come_back(Typist *typist, const char *state, gint64 before, gint64 after)
{
    State now = {g_str_hash(state), after};

    for (guint i = 0; i < MIN(typist->state_count, STATES_REMEMBERED); i++)
        if (typist->states[i].hash == now.hash && before - typist->states[i].time >= IDLE_PROOF)
            return true;
    typist->states[typist->state_count++ % STATES_REMEMBERED] = now;
    return false;
}

static bool seems_ready(Typist *typist)
{
    gint64 before = cpu_time(typist);
    g_autofree char *state = monitor_ask(typist->monitor, "i /b %#x\ninfo registers\nx /32wx $esp",
                                         uart_port(typist->qemu->console, UART_LINE_STATUS));
    gint64 after = cpu_time(typist);

    if (monitor_number_after(state, "= ") & UART_DATA_READY)
        return false;
    if (typist->key_taken < 0)
        typist->key_taken = after;
    if (strstr(state, "HLT=1") || has_come_back(typist, state, before, after)) {
        typist->patience = LONG_PATIENCE;
        return true;
    }
    if (after - typist->key_taken < typist->patience)
        return false;
    typist->patience = SHORT_PATIENCE;
    return true;
}

static void type_key(Typist *typist)
{
    if (write(typist->qemu->console_input, &typist->keys[typist->next_key], 1) != 1)
        return;
    typist->next_key++;
    typist->is_listening = true;
    typist->key_is_wanted = false;
    typist->key_taken = -1;
    typist->state_count = 0;
    typist->last_look = g_get_monotonic_time();
}

void typist_work(Typist *typist)
{
    if (!typist_has_keys(typist)) {
        if (typist->key_is_wanted && typist->input_has_ended && !typist->said_so) {
            note("the program wants a key, but standard input has ended (its EOF is ^D, \\004)");
            typist->said_so = true;
        }
        return;
    }
    if (typist->key_is_wanted) {
        type_key(typist);
    } else if (typist->monitor->is_running && !key_is_on_its_way(typist) &&
               g_get_monotonic_time() - typist->last_look >= LOOK_INTERVAL) {
        if (is_listening(typist) && seems_ready(typist))
            type_key(typist);
        typist->last_look = g_get_monotonic_time();
    }
}
