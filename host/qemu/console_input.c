#include "qemu/console_input.h"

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
    MIN_IDLE_TIME = 300,       /* a state that comes back after this long is a waiting loop's */
    BUSY_KEY_INTERVAL = 10000, /* for a program that is never idle */
    MAX_WAIT_FOR_IDLE = 250000
};

enum {
    POLL_INTERVAL = 1000,        /* wall-clock microseconds */
    MAX_WAIT_FOR_BOOT = 2000000, /* likewise */
    MIN_TYPING_GAP = 30000,      /* likewise; closer keys were pasted or piped */
    STATES_REMEMBERED = 64
};

typedef struct {
    guint hash; /* of the registers and the top of the stack */
    gint64 time;
} State;

struct ConsoleInput {
    const Qemu *qemu;
    Monitor *monitor;
    char keys[4096];
    size_t next_key, key_count;
    bool has_ended, end_was_reported;
    bool is_listening; /* before that, a key could be lost when the UART is set up */
    bool key_is_wanted;
    bool is_paced, key_is_timed;
    char *cpu_statistics; /* a file under /proc */
    gint64 started, last_poll, last_typed;
    gint64 max_wait;
    gint64 key_taken; /* by the CPU's time; -1 until that is seen */
    State states[STATES_REMEMBERED];
    guint state_count;
};

ConsoleInput *console_input_new(const Qemu *qemu, Monitor *monitor, bool is_paced)
{
    ConsoleInput *input = g_new(ConsoleInput, 1);

    *input = (ConsoleInput){.qemu = qemu,
                            .monitor = monitor,
                            .is_paced = is_paced,
                            .started = g_get_monotonic_time(),
                            .has_ended = qemu->input_kind == INPUT_GIVEN,
                            .max_wait = MAX_WAIT_FOR_IDLE,
                            .key_taken = -1};
    return input;
}

void console_input_free(ConsoleInput *input)
{
    g_free(input->cpu_statistics);
    g_free(input);
}

bool console_input_has_keys(const ConsoleInput *input)
{
    return input->next_key < input->key_count;
}

bool console_input_wants_keys(const ConsoleInput *input)
{
    return !console_input_has_keys(input) && !input->has_ended;
}

bool console_input_is_awaited(const ConsoleInput *input)
{
    return input->key_is_wanted;
}

void console_input_read_keys(ConsoleInput *input, bool is_shared)
{
    char bytes[sizeof input->keys / 2];
    ssize_t count = read(STDIN_FILENO, bytes, is_shared ? 1 : sizeof bytes);

    input->next_key = 0;
    input->key_is_timed = input->is_paced && input->is_listening &&
                          g_get_monotonic_time() - input->last_typed > MIN_TYPING_GAP;
    input->has_ended = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
    input->key_count = input_encode(input->qemu->input_kind, bytes, (size_t)MAX(count, 0),
                                    input->has_ended, input->keys);
}

void console_input_saw_output(ConsoleInput *input)
{
    input->is_listening = true;
}

void console_input_saw_request(ConsoleInput *input)
{
    input->key_is_wanted = true;
}

/* Falls back on the wall clock where /proc does not say. */
static gint64 cpu_time(ConsoleInput *input)
{
    g_autofree char *statistics = NULL;

    if (!input->cpu_statistics) {
        g_autofree char *cpus = monitor_ask(input->monitor, "info cpus");
        const char *thread = strstr(cpus, "thread_id=");

        input->cpu_statistics =
            g_strdup_printf("/proc/%d/task/%ld/schedstat", input->qemu->process,
                            thread ? strtol(strchr(thread, '=') + 1, NULL, 10) : 0);
    }
    if (!g_file_get_contents(input->cpu_statistics, &statistics, NULL, NULL))
        return g_get_monotonic_time();
    return g_ascii_strtoll(statistics, NULL, 10) / 1000;
}

static int uart_port(int com, int offset)
{
    return (com == 1 ? COM1_PORT : COM2_PORT) + offset;
}

static bool has_receive_interrupt(const ConsoleInput *input, int com)
{
    g_autofree char *enabled =
        monitor_ask(input->monitor, "i /b %#x", uart_port(com, UART_INTERRUPT_ENABLE));

    return *enabled && monitor_number_after(enabled, "= ") & UART_RECEIVE_INTERRUPT;
}

bool console_input_is_at_wrong_port(const ConsoleInput *input)
{
    return has_receive_interrupt(input, qemu_other_port(input->qemu)) &&
           !has_receive_interrupt(input, input->qemu->console);
}

static bool is_listening(ConsoleInput *input)
{
    if (!input->is_listening)
        input->is_listening = has_receive_interrupt(input, input->qemu->console) ||
                              g_get_monotonic_time() - input->started > MAX_WAIT_FOR_BOOT;
    return input->is_listening;
}

static bool key_is_in_pipe(const ConsoleInput *input)
{
    int unread = 0;

    return ioctl(input->qemu->console_input, FIONREAD, &unread) == 0 && unread > 0;
}

/* The state was read between those two times. */
static bool state_has_recurred(ConsoleInput *input, const char *state, gint64 before, gint64 after)
{
    State now = {g_str_hash(state), after};

    for (guint i = 0; i < MIN(input->state_count, STATES_REMEMBERED); i++)
        if (input->states[i].hash == now.hash && before - input->states[i].time >= MIN_IDLE_TIME)
            return true;
    input->states[input->state_count++ % STATES_REMEMBERED] = now;
    return false;
}

static bool seems_ready(ConsoleInput *input)
{
    gint64 before = cpu_time(input);
    g_autofree char *state = monitor_ask(input->monitor, "i /b %#x\ninfo registers\nx /32wx $esp",
                                         uart_port(input->qemu->console, UART_LINE_STATUS));
    gint64 after = cpu_time(input);

    if (monitor_number_after(state, "= ") & UART_DATA_READY)
        return false;
    if (input->key_taken < 0)
        input->key_taken = after;
    if (strstr(state, "HLT=1") || state_has_recurred(input, state, before, after)) {
        input->max_wait = MAX_WAIT_FOR_IDLE;
        return true;
    }
    if (after - input->key_taken < input->max_wait)
        return false;
    input->max_wait = BUSY_KEY_INTERVAL;
    return true;
}

static void type_key(ConsoleInput *input)
{
    if (write(input->qemu->console_input, &input->keys[input->next_key], 1) != 1)
        return;
    input->next_key++;
    input->is_listening = true;
    input->key_is_wanted = input->key_is_timed = false;
    input->key_taken = -1;
    input->state_count = 0;
    input->last_poll = input->last_typed = g_get_monotonic_time();
}

void console_input_send(ConsoleInput *input)
{
    if (!console_input_has_keys(input)) {
        if (input->key_is_wanted && input->has_ended && !input->end_was_reported) {
            note("the program wants a key, but standard input has ended (its EOF is ^D, \\004)");
            input->end_was_reported = true;
        }
        return;
    }
    if (input->key_is_wanted || input->key_is_timed) {
        type_key(input);
    } else if (input->monitor->is_running && !key_is_in_pipe(input) &&
               g_get_monotonic_time() - input->last_poll >= POLL_INTERVAL) {
        if (is_listening(input) && seems_ready(input))
            type_key(input);
        input->last_poll = g_get_monotonic_time();
    }
}
