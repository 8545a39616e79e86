#include "format/sample_packets.h"

/* The i386 has too few registers for all of this in one function. */
#define OUT_OF_LINE __attribute__((noinline))

enum {
    LINES_FOR_DEEP_STACKS = 4
};

void pcsamp_samples_begin(struct pcsamp_samples *packet, struct pcsamp_encoder *encoder,
                          pcsamp_word cpu, pcsamp_word first_index)
{
    char *end = pcsamp_encode(encoder->text, PCSAMP_PACKET_SAMPLES);

    pcsamp_packet_finish(encoder, encoder->text);
    packet->encoder = encoder;
    packet->end = pcsamp_encode(pcsamp_encode(end, cpu), first_index);
    packet->limit = pcsamp_packet_line_end(encoder);
    packet->first_index = packet->index = first_index;
    packet->pc = packet->depth = 0;
    packet->flags = packet->task = packet->mark = 0;
    packet->stamp[0] = packet->stamp[1] = packet->time = 0;
}

static char *put_field(char *end, enum pcsamp_field field, pcsamp_word was, pcsamp_word value)
{
    if (value == was)
        return end;
    *end++ = PCSAMP_ITEM_FIELD;
    return pcsamp_encode(pcsamp_encode(end, field), value);
}

OUT_OF_LINE static void put_fields(struct pcsamp_samples *packet,
                                   const struct pcsamp_record *record)
{
    const unsigned sent_flags = PCSAMP_RECORD_SAMPLE_FLAGS;
    char *end = packet->end;

    end =
        put_field(end, PCSAMP_FIELD_FLAGS, packet->flags & sent_flags, record->flags & sent_flags);
    end = put_field(end, PCSAMP_FIELD_TASK, packet->task, record->task);
    end = put_field(end, PCSAMP_FIELD_MARK, packet->mark, record->mark);
    for (unsigned i = 0; i < 2; i++) {
        pcsamp_word value = record->flags & PCSAMP_RECORD_HAS_CODE ? record->rest[i] : 0;

        end =
            put_field(end, i ? PCSAMP_FIELD_WINDOWS : PCSAMP_FIELD_EPOCH, packet->stamp[i], value);
        packet->stamp[i] = value;
    }
    end = put_field(end, PCSAMP_FIELD_TIME, packet->time, pcsamp_record_time(record));
    packet->time = pcsamp_record_time(record);
    packet->flags = record->flags;
    packet->task = record->task;
    packet->mark = record->mark;
    packet->end = end;
}

/* Counts from the outermost, which lie just below both pointers. */
static pcsamp_word count_shared(const pcsamp_word *ours, const pcsamp_word *theirs,
                                pcsamp_word most)
{
    pcsamp_word left = most;

    ours -= most;
    theirs -= most;
    while (left > 0 && ours[left - 1] == theirs[left - 1])
        left--;
    return most - left;
}

OUT_OF_LINE static char *put_new_callers(char *end, const pcsamp_word *outside, pcsamp_word shared,
                                         pcsamp_word depth)
{
    const pcsamp_word *caller = outside - shared, *innermost = outside - depth;

    *end++ = PCSAMP_ITEM_CALLERS;
    end = pcsamp_encode(pcsamp_encode(end, shared), depth - shared);
    for (pcsamp_word outer = shared ? *caller : 0; caller != innermost;) {
        pcsamp_word inner = *--caller;

        end = pcsamp_encode(end, pcsamp_step(outer, inner));
        outer = inner;
    }
    return end;
}

/* Neighbouring samples mostly share their outer callers, so only the others are sent. */
static char *put_callers(struct pcsamp_samples *packet, const pcsamp_word *outside,
                         pcsamp_word depth)
{
    pcsamp_word earlier_depth = packet->depth;
    pcsamp_word shared =
        count_shared(outside, packet->outside, depth < earlier_depth ? depth : earlier_depth);

    packet->outside = outside;
    packet->depth = depth;
    if (shared == depth && depth == earlier_depth)
        return packet->end;
    return put_new_callers(packet->end, outside, shared, depth);
}

/* Every packet starts with a whole stack, so deep ones would leave a line little room for more. */
static void choose_limit(struct pcsamp_samples *packet, const char *first_end)
{
    const char *text = packet->encoder->text;

    if (first_end - text > (packet->limit - text) / 3)
        packet->limit = text + LINES_FOR_DEEP_STACKS * (packet->limit - text);
}

int pcsamp_samples_add(struct pcsamp_samples *packet, const struct pcsamp_record *record)
{
    const pcsamp_word *callers = record->rest;

    if (record->index != packet->index || packet->end >= packet->limit)
        return 0;
    if (record->flags & PCSAMP_RECORD_HAS_CODE) {
        put_fields(packet, record);
        callers += 2;
    } else if (record->flags != packet->flags || record->task != packet->task ||
               record->mark != packet->mark || record->flags & PCSAMP_RECORD_HAS_TIME) {
        put_fields(packet, record);
    }

    char *end = packet->end;
    if (record->depth | packet->depth)
        end = put_callers(packet, callers + record->depth, record->depth);
    end = pcsamp_encode(end, pcsamp_step(packet->pc, record->pc));
    if (packet->index == packet->first_index) {
        choose_limit(packet, end);
    } else if (end > packet->limit) {
        packet->limit = packet->end; /* the state above is spoilt, so take no more */
        return 0;
    }
    packet->end = end;
    packet->pc = record->pc;
    packet->index++;
    packet->encoder->end = end;
    return 1;
}
