/*  kept_from        oldest            next
 *      | sent already | still to send  |  free  ...  wraps around
 *
 * A stream moves `oldest`, but what it has sent stays, since the capture after a reset needs it
 * again. Reclaiming takes each packet off the left end, and puts it back on the right if it is
 * still wanted. */
#include "code_journal.h"

#include "code_pieces.h"
#include "recorder.h"
#include "x86.h"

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
static pcsamp_word summary_length, summary_limit;
static pcsamp_word latest_logged;
static pcsamp_word summarized; /* the pieces are as this event left them */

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

static pcsamp_word take_number(pcsamp_word *position)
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

    for (pcsamp_word position = kept_from; position != journal->next; position = packet.end) {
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
    const int all_sent = journal->oldest == end;
    struct stored packet;

    for (; kept_from != end; kept_from = packet.end) {
        read_packet(kept_from, &packet);
        if (!all_sent)
            journal->oldest = packet.end;
        if (!is_wanted(&packet, may_forget, journal->next - end))
            continue;
        pcsamp_word to = journal->next;
        for (pcsamp_word from = kept_from; from != packet.end; from++)
            text[to++ % CAPACITY] = text[from % CAPACITY];
        compiler_barrier();
        journal->next = to;
    }
}

/* What finds no room is left out, and the host then doubts those addresses. */
static void log_summary_part(pcsamp_word kind, pcsamp_word number, struct range range)
{
    const struct pcsamp_code_event part = {number, range.first, range_size(range)};

    if (summary_limit - journal->next < 6 * PCSAMP_NUMBER_MAX)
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

static void log_summary(int may_forget)
{
    const struct range all = {0, ~0U};
    const pcsamp_word before = journal->next;
    pcsamp_word unlisted = 0;
    int reaches_top = 0;

    summary_limit = kept_from + CAPACITY;
    if (may_forget && summary_limit - before > SUMMARY_ROOM)
        summary_limit = before + SUMMARY_ROOM;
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

static void reclaim(pcsamp_word epoch, int may_forget)
{
    pcsamp_word before = summarized;

    summarize(epoch, may_forget);
    if (summarized == before && !may_forget)
        return;
    sift(may_forget);
    log_summary(may_forget);
}

static int has_room(enum code_need need, pcsamp_word length)
{
    pcsamp_word for_summary = summary_length < SUMMARY_ROOM ? SUMMARY_ROOM - summary_length : 0;

    return journal->next - kept_from + length + for_summary + need * NEED_ROOM <= CAPACITY;
}

/* Returns whether trying again can help. */
static int make_room(void)
{
    int is_streamed = journal->oldest != kept_from;

    if (is_streamed) {
        /* The tick may be reading what is still to send. */
        if (journal->oldest == journal->next)
            reclaim(latest_logged, 1);
        return 1;
    }
    /* It takes a pass over the journal, so wait until a fair part of that can go. */
    pcsamp_word epoch = oldest_epoch_kept();
    if (epoch > summarized && epoch - summarized >= (latest_logged - summarized) / 8 &&
        pcsamp_pieces_have_room())
        reclaim(epoch, 0);
    return 0;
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
        if (!has_room(need, length) && !make_room())
            break;
    }
    return has_room(need, length);
}

void pcsamp_code_journal_restart(void)
{
    journal->oldest = kept_from;
    reclaim(latest_logged, 0);
    /* More methods were live than the pieces can hold, and that must not block all later loads. */
    if (summarized != latest_logged && !has_room(NEED_DETAIL, PCSAMP_PACKET_MAX))
        reclaim(latest_logged, 1);
}
