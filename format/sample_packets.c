#include "format/sample_packets.h"

void pcsamp_samples_begin(struct pcsamp_samples *packet, struct pcsamp_encoder *encoder,
                          pcsamp_word cpu, pcsamp_word first_index)
{
    char *end = pcsamp_encode(encoder->text, PCSAMP_PACKET_SAMPLES);

    packet->encoder = encoder;
    packet->end = pcsamp_encode(pcsamp_encode(end, cpu), first_index);
    packet->line_end = pcsamp_packet_line_end(encoder);
    packet->first_index = packet->index = first_index;
    packet->pc = packet->depth = 0;
    for (unsigned field = 0; field < PCSAMP_FIELD_COUNT; field++)
        packet->fields[field] = 0;
}

static inline char *put_field(struct pcsamp_samples *packet, char *end, enum pcsamp_field field,
                              pcsamp_word value)
{
    if (packet->fields[field] == value)
        return end;
    packet->fields[field] = value;
    *end++ = PCSAMP_ITEM_FIELD;
    return pcsamp_encode(pcsamp_encode(end, field), value);
}

/* Neighbouring samples mostly share their outer callers, so only the others are sent. */
static char *put_callers(struct pcsamp_samples *packet, char *end, const pcsamp_word *callers,
                         pcsamp_word depth)
{
    const pcsamp_word *caller = callers + depth, *earlier = packet->outside;
    pcsamp_word comparable = depth < packet->depth ? depth : packet->depth, shared = 0;
    int same_depth = depth == packet->depth;

    packet->outside = caller;
    packet->depth = depth;
    for (; shared < comparable && caller[-1] == earlier[-1]; caller--, earlier--)
        shared++;
    if (same_depth && shared == depth)
        return end;

    *end++ = PCSAMP_ITEM_CALLERS;
    end = pcsamp_encode(pcsamp_encode(end, shared), depth - shared);
    for (pcsamp_word outer = shared ? *caller : 0; caller > callers; outer = *caller)
        end = pcsamp_encode(end, pcsamp_step(outer, *--caller));
    return end;
}

int pcsamp_samples_add(struct pcsamp_samples *packet, const struct pcsamp_record *record)
{
    int has_code = (record->flags & PCSAMP_RECORD_HAS_CODE) != 0;
    char *end = packet->end;

    if (record->index != packet->index || end >= packet->line_end)
        return 0;
    end = put_field(packet, end, PCSAMP_FIELD_FLAGS, record->flags & (PCSAMP_RECORD_HAS_CODE - 1));
    end = put_field(packet, end, PCSAMP_FIELD_TASK, record->task);
    end = put_field(packet, end, PCSAMP_FIELD_MARK, record->mark);
    end = put_field(packet, end, PCSAMP_FIELD_EPOCH, has_code ? record->rest[0] : 0);
    end = put_field(packet, end, PCSAMP_FIELD_WINDOWS, has_code ? record->rest[1] : 0);
    end = put_callers(packet, end, record->rest + (has_code ? 2 : 0), record->depth);
    end = pcsamp_encode(end, pcsamp_step(packet->pc, record->pc));
    if (end > packet->line_end && packet->index != packet->first_index) {
        packet->line_end = packet->end; /* the state above is spoilt, so take no more */
        return 0;
    }
    packet->end = end;
    packet->pc = record->pc;
    packet->index++;
    pcsamp_packet_finish(packet->encoder, end);
    return 1;
}
