#include "capture/sender.h"

#include "capture/image.h"
#include "capture/send_queue.h"
#include "x86/x86.h"

enum {
    LINES_PER_TICK = 12,        /* for each CPU: enough for the deepest stack */
    ENCODING_STACK_WORDS = 256, /* with room for an NMI of the program's */
    LARGEST_BATCH = 128,
    BATCHES_PER_SECOND = 16,
    SECONDS_BETWEEN_LABELS = 16,
    GUESSED_RATE = 100, /* of a kernel's own timer */
    MAX_SPINS = 1 << 20
};

/* Sent at both ends, and now and then in a stream, so that no one line is vital. */
enum {
    HEADING = PCSAMP_SEND_RUN | PCSAMP_SEND_BUILD,
    TOTALS = PCSAMP_SEND_RUN | PCSAMP_SEND_TABLES | PCSAMP_SEND_ACCOUNTS
};

static pcsamp_outlet *outlet;
static char line[PCSAMP_LINE_BYTES];
static const char *unsent;
static unsigned unsent_length;
static volatile pcsamp_word busy;

static pcsamp_word captures;
static struct {
    int open, dumped;
    pcsamp_word rate, seconds;
    pcsamp_word rest; /* in ticks: with nothing to send, looking costs more than sending */
} stream;

struct pcsamp_stream_pace pcsamp_stream_pace;
static struct pcsamp_stream_pace *const pace = &pcsamp_stream_pace;

void pcsamp_sender_use(pcsamp_outlet *chosen)
{
    outlet = chosen;
}

/* False if there is nothing to send. */
static int fetch_line(void)
{
    if (unsent_length == 0) {
        unsent = line;
        unsent_length = pcsamp_packet_next_line(&pcsamp_encoder, line);
    }
    if (unsent_length == 0 && pcsamp_send_queue_next())
        unsent_length = pcsamp_packet_next_line(&pcsamp_encoder, line);
    return unsent_length != 0;
}

/* Interrupts are off for a line at a time, so that no other task prints into the middle of one. */
static int send_line(void)
{
    pcsamp_word eflags = disable_interrupts();
    int sent = fetch_line() && pcsamp_write_all(outlet, unsent, unsent_length);

    unsent_length = 0;
    write_eflags(eflags);
    return sent;
}

static void drain(void)
{
    while (send_line())
        continue;
}

/* Goes ahead in the end even so: a panic may have interrupted the holder. */
static void acquire(void)
{
    for (unsigned tries = 0; exchange(&busy, 1) && tries < MAX_SPINS; tries++)
        relax();
}

static void release(void)
{
    exchange(&busy, 0);
}

static void send(unsigned topics)
{
    acquire();
    pcsamp_send_queue_add(topics);
    drain();
    release();
}

static void send_totals_and_end(unsigned topics, pcsamp_word ending)
{
    send(PCSAMP_SEND_ALL_SAMPLES);
    send(topics | TOTALS);
    acquire();
    pcsamp_packet_words(&pcsamp_encoder, PCSAMP_PACKET_END, &ending, 1);
    drain();
    release();
}

static void begin_capture(int streaming, pcsamp_word batch)
{
    unsent_length = 0;
    pcsamp_encoder_start(&pcsamp_encoder, PCSAMP_VERSION_SAMPLER,
                         pcsamp_image.build.crc[0] + pcsamp_image.run.seed + captures++);
    pcsamp_send_queue_restart(streaming, batch);
    send(HEADING | PCSAMP_SEND_TABLES);
}

static pcsamp_word least(pcsamp_word a, pcsamp_word b)
{
    return a < b ? a : b;
}

void pcsamp_stream_open(pcsamp_word rate, pcsamp_word capacity)
{
    if (stream.open)
        return;
    stream.rate = rate ? rate : GUESSED_RATE;
    pace->ticks = pace->next_look = stream.seconds = 0;
    stream.dumped = 0;

    pcsamp_word batch = least(stream.rate / BATCHES_PER_SECOND, LARGEST_BATCH);
    stream.rest = least(batch / 8, capacity / 4);
    begin_capture(1, batch);
    stream.open = 1;
}

static void repeat_totals(void)
{
    pace->ticks = pace->next_look = 0;
    pcsamp_send_queue_add(HEADING | TOTALS);
    if (++stream.seconds % SECONDS_BETWEEN_LABELS == 0)
        pcsamp_send_queue_add(PCSAMP_SEND_ALL_LABELS);
}

static void fetch_for_tick(void)
{
    fetch_line();
}

/* Returns whether more is waiting. Encoding takes more stack than a tick may use of the program's,
 * so it has its own. The outlet may be the program's code, and stays on the program's stack. */
static int offer_lines(void)
{
    static pcsamp_word stack[ENCODING_STACK_WORDS];

    for (unsigned lines = LINES_PER_TICK * pcsamp_image.run.cpus; lines > 0; lines--) {
        call_on_stack(fetch_for_tick, stack + ENCODING_STACK_WORDS);
        if (unsent_length == 0)
            return 0;

        unsigned taken = outlet(unsent, unsent_length);
        unsent += taken;
        unsent_length -= taken;
        if (unsent_length != 0)
            break;
    }
    return 1;
}

int pcsamp_stream_send(void)
{
    if (!stream.open || exchange(&busy, 1))
        return 0;

    int totals_are_due = pace->ticks >= stream.rate;
    if (totals_are_due)
        repeat_totals();
    else
        pace->next_look = pace->ticks + (offer_lines() ? 0 : stream.rest);
    release();
    return totals_are_due;
}

void pcsamp_stream_make_room(void)
{
    const volatile struct pcsamp_journal *code = &pcsamp_image.journals[PCSAMP_JOURNAL_CODE];

    if (!stream.open)
        return;
    acquire();
    while (code->oldest != code->next && send_line())
        continue;
    release();
}

void pcsamp_stream_finish_line(void)
{
    if (!stream.open || unsent_length == 0)
        return;
    acquire();
    send_line();
    release();
}

void pcsamp_stream_flush(void)
{
    if (stream.open)
        send(PCSAMP_SEND_ALL_SAMPLES | TOTALS);
}

void pcsamp_stream_complete(void)
{
    if (stream.open)
        send_totals_and_end(0, PCSAMP_END_COMPLETE);
}

void pcsamp_stream_close(void)
{
    if (stream.open)
        send_totals_and_end(0, stream.dumped ? PCSAMP_END_COMPLETE : PCSAMP_END_DISCARDED);
    stream.open = 0;
}

void pcsamp_send_dump(void)
{
    if (!stream.open)
        begin_capture(0, 0);
    send_totals_and_end(HEADING | PCSAMP_SEND_ALL_LABELS, PCSAMP_END_COMPLETE);
    stream.dumped = 1;
}
