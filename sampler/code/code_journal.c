/*  kept_from        oldest            next
 *      | sent already | still to send  |  free  ...  wraps around
 *
 * A stream moves `oldest`, but what it has sent stays, since the capture after a reset needs it
 * again. Reclaiming takes each packet off the left end, and puts it back on the right if it is
 * still wanted. */
#include "code/code_journal.h"

#include "capture/sender.h"
#include "code/code_pieces.h"
#include "record/recorder.h"
#include "x86/x86.h"

#ifndef PCSAMP_CODE_BYTES
#define PCSAMP_CODE_BYTES (512 * 1024)
#endif

enum {
    CAPACITY = PCSAMP_CODE_BYTES,
    SUMMARY_ROOM = CAPACITY / 16 * 3, /* for the PIECE and EMPTY packets */
    NEED_ROOM = CAPACITY / 32,        /* what each need leaves to the one before it */
    STREAM_KEEPS = CAPACITY / 4,      /* of details, and as much again of names */
    ATTEMPTS = 4                      /* other CPUs can take the room that this one made */
};

_Static_assert((CAPACITY & (CAPACITY - 1)) == 0 && CAPACITY >= 4 * PCSAMP_PACKET_MAX,
               "PCSAMP_CODE_BYTES must be a power of two, 16384 or more");

static char text[CAPACITY];
static struct pcsamp_journal *const journal = &pcsamp_image.journals[PCSAMP_JOURNAL_CODE];
static pcsamp_word kept_from;
static pcsamp_word summary_length;
static pcsamp_word latest_logged;
static pcsamp_word summarized;        /* the pieces are as this event left them */
static pcsamp_word unsummarized_from; /* no later event lies before this position */

void pcsamp_code_journal_open(void)
{
    pcsamp_journal_open(journal, text, CAPACITY);
}

struct pcsamp_entry pcsamp_code_entry(pcsamp_word kind, const struct pcsamp_code_event *event)
{
    struct pcsamp_entry entry = pcsamp_entry_begin(journal, kind);

    pcsamp_entry_number(&entry, event->number);
    pcsamp_entry_number(&entry, event->start);
    pcsamp_entry_number(&entry, event->size);
    if (kind == PCSAMP_PACKET_EVENT)
        latest_logged = event->number;
    return entry;
}

/* ---- Reading packets back ---- */

struct stored {
    pcsamp_word kind;
    struct pcsamp_code_event event, previous; /* the second only in a PCSAMP_PACKET_EVENT */
    pcsamp_word end;
};

static inline __attribute__((always_inline)) pcsamp_word take_number(pcsamp_word *position)
{
    pcsamp_word number = 0;

    for (unsigned shift = 0;; shift += 4) {
        pcsamp_word digit = (pcsamp_word)text[(*position)++ % CAPACITY];
        if (digit >= PCSAMP_LAST_DIGIT)
            return number | (digit - PCSAMP_LAST_DIGIT) << shift;
        number |= (digit - PCSAMP_LEADING_DIGIT) << shift;
    }
}

static void read_packet(pcsamp_word position, struct stored *packet)
{
    packet->kind = take_number(&position);
    packet->event.number = take_number(&position);
    packet->event.start = take_number(&position);
    packet->event.size = take_number(&position);
    if (packet->kind == PCSAMP_PACKET_EVENT) {
        packet->previous.number = packet->event.number - 1;
        packet->previous.start = take_number(&position);
        packet->previous.size = take_number(&position);
    }
    while (text[position++ % CAPACITY] != '\n')
        continue;
    packet->end = position;
}

/* ---- Reclaiming ---- */

/* A tick can overwrite the record while we read it. */
static pcsamp_word oldest_epoch_in(const volatile struct pcsamp_log *log)
{
    pcsamp_word oldest, epoch;

    do {
        oldest = log->oldest;
        if (oldest == log->next)
            return latest_logged;
        const volatile struct pcsamp_record *record = (const struct pcsamp_record *)oldest;
        epoch = record->flags & PCSAMP_RECORD_HAS_CODE ? record->rest[0] : 0;
    } while (oldest != log->oldest);
    return epoch;
}

static pcsamp_word oldest_epoch_kept(void)
{
    pcsamp_word oldest = latest_logged;

    for (unsigned cpu = 0; cpu < PCSAMP_CPU_MAX; cpu++) {
        pcsamp_word epoch = oldest_epoch_in(&pcsamp_image.logs[cpu]);
        if (epoch < oldest)
            oldest = epoch;
    }
    return oldest;
}

static void summarize(pcsamp_word epoch, int may_forget)
{
    struct stored packet;

    for (pcsamp_word position = unsummarized_from; position != journal->next;
         position = packet.end) {
        read_packet(position, &packet);
        if (packet.kind != PCSAMP_PACKET_EVENT || packet.event.number <= summarized)
            continue;
        if (packet.event.number > epoch || !(may_forget || pcsamp_pieces_have_room()))
            return;
        int follows_refusal = packet.previous.number > summarized;
        if (follows_refusal && packet.previous.size)
            pcsamp_pieces_doubt(range_of(packet.previous.start, packet.previous.size));
        else if (follows_refusal)
            pcsamp_pieces_apply(&packet.previous);
        pcsamp_pieces_apply(&packet.event);
        summarized = packet.event.number;
    }
}

/* `kept` is how much has been put back so far. */
static int is_wanted(const struct stored *packet, int may_forget, pcsamp_word kept)
{
    if (packet->kind == PCSAMP_PACKET_PIECE || packet->kind == PCSAMP_PACKET_EMPTY)
        return 0;
    if (packet->event.number > summarized)
        return 1;
    if (may_forget && kept > (packet->kind == PCSAMP_PACKET_EVENT ? 2U : 1U) * STREAM_KEEPS)
        return 0;
    return packet->event.size && pcsamp_pieces_hold(&packet->event);
}

static void sift(int may_forget)
{
    const pcsamp_word end = journal->next;
    const int was_sent = journal->oldest != kept_from;
    pcsamp_word to = end;
    struct stored packet;

    journal->oldest = end;
    compiler_barrier();
    for (; kept_from != end; kept_from = packet.end) {
        read_packet(kept_from, &packet);
        if (!is_wanted(&packet, may_forget, to - end))
            continue;
        for (pcsamp_word from = kept_from; from != packet.end; from++)
            text[to++ % CAPACITY] = text[from % CAPACITY];
    }
    compiler_barrier();
    journal->next = to;
    /* A tick that comes between these two sends a few packets again, which does no harm. */
    compiler_barrier();
    if (was_sent)
        journal->oldest = to;
    summary_length = 0;
    unsummarized_from = summarized == latest_logged ? to : end;
}

/* What finds no room is left out, and the host then doubts those addresses. */
static void log_summary_part(pcsamp_word kind, pcsamp_word number, struct range range)
{
    const struct pcsamp_code_event part = {number, range.first, range_size(range)};

    if (journal->next - kept_from + 6 * PCSAMP_NUMBER_MAX > CAPACITY)
        return;
    struct pcsamp_entry entry = pcsamp_code_entry(kind, &part);
    if (kind == PCSAMP_PACKET_PIECE)
        pcsamp_entry_number(&entry, summarized);
    pcsamp_entry_commit(&entry);
}

static void log_empty(pcsamp_word first, pcsamp_word last)
{
    const struct range range = {first, last};

    if (!pcsamp_pieces_in_doubt(range))
        log_summary_part(PCSAMP_PACKET_EMPTY, summarized, range);
}

static void log_summary(void)
{
    const struct range all = {0, ~0U};
    const pcsamp_word before = journal->next;
    pcsamp_word unlisted = 0;
    int reaches_top = 0;

    /* The pieces go first, since they matter more should the room run out. */
    for (struct piece *piece = pcsamp_piece_first(all); piece;
         piece = pcsamp_piece_next(piece, all)) {
        if (piece->method != UNKNOWN_METHOD)
            log_summary_part(PCSAMP_PACKET_PIECE, piece->method, piece->range);
    }
    for (struct piece *piece = pcsamp_piece_first(all); piece;
         piece = pcsamp_piece_next(piece, all)) {
        if (piece->range.first > unlisted)
            log_empty(unlisted, piece->range.first - 1);
        unlisted = piece->range.last + 1;
        reaches_top = unlisted == 0;
    }
    if (!reaches_top)
        log_empty(unlisted, ~0U);
    summary_length = journal->next - before;
}

static int has_room(enum code_need need, pcsamp_word length)
{
    pcsamp_word for_summary = summary_length < SUMMARY_ROOM ? SUMMARY_ROOM - summary_length : 0;

    return journal->next - kept_from + length + for_summary + need * NEED_ROOM <= CAPACITY;
}

/* The host has the whole history, so it needs no summary. */
static void reclaim_from_stream(void)
{
    /* The tick may be reading what is still to send. */
    if (journal->oldest != journal->next)
        return;
    summarize(latest_logged, 1);
    sift(1);
}

static void reclaim_from_ring(void)
{
    const pcsamp_word epoch = oldest_epoch_kept(), before = summarized;

    /* It takes a pass over the journal, so wait until a fair part of that can go. */
    if (epoch <= before || epoch - before < (latest_logged - before) / 8)
        return;
    summarize(epoch, 0);
    if (summarized == before)
        return;
    sift(0);
    log_summary();
}

int pcsamp_code_journal_lock(enum code_need need, pcsamp_word numbers, pcsamp_word bytes,
                             pcsamp_word *eflags)
{
    /* The kind, the event, the text's length and the line end come on top. */
    pcsamp_word length = (numbers + 5) * PCSAMP_NUMBER_MAX + 2 * bytes;

    *eflags = pcsamp_lock();
    for (int attempt = 0; attempt < ATTEMPTS && !has_room(need, length); attempt++) {
        pcsamp_unlock(*eflags);
        pcsamp_stream_make_room();
        *eflags = pcsamp_lock();
        if (has_room(need, length))
            break;
        if (journal->oldest == kept_from) {
            reclaim_from_ring();
            break;
        }
        reclaim_from_stream();
    }
    return has_room(need, length);
}

void pcsamp_code_journal_restart(void)
{
    summarize(latest_logged, 0);
    /* If more methods are live than the pieces can hold, that must not block all later loads. */
    int may_forget = summarized != latest_logged && !has_room(NEED_DETAIL, PCSAMP_PACKET_MAX);
    if (may_forget)
        summarize(latest_logged, 1);
    journal->oldest = kept_from;
    sift(may_forget);
    log_summary();
}
