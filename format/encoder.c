#include "format/encoder.h"

#include "format/crc.h"

void pcsamp_encoder_start(struct pcsamp_encoder *encoder, pcsamp_word version, pcsamp_word tag)
{
    encoder->version = version;
    encoder->tag = tag % PCSAMP_TAG_LIMIT;
    encoder->sequence = 0;
    pcsamp_packet_finish(encoder, encoder->text);
}

static unsigned digits_of(pcsamp_word number)
{
    char digits[PCSAMP_NUMBER_MAX];

    return (unsigned)(pcsamp_encode(digits, number) - digits);
}

static unsigned room_in_line(const struct pcsamp_encoder *encoder)
{
    unsigned marker = sizeof PCSAMP_MARKER - 1, piece = 1;

    return PCSAMP_LINE_MAX - marker - digits_of(encoder->tag) - digits_of(encoder->sequence) -
           piece - PCSAMP_CHECK_DIGITS;
}

const char *pcsamp_packet_line_end(const struct pcsamp_encoder *encoder)
{
    return encoder->text + room_in_line(encoder);
}

void pcsamp_packet_words(struct pcsamp_encoder *encoder, pcsamp_word kind, const void *words,
                         pcsamp_word count)
{
    char *end = pcsamp_encode(encoder->text, kind);

    for (pcsamp_word i = 0; i < count; i++)
        end = pcsamp_encode(end, ((const pcsamp_word *)words)[i]);
    pcsamp_packet_finish(encoder, end);
}

static char *copy(char *to, const char *from, const char *from_end)
{
    typedef pcsamp_word __attribute__((may_alias, aligned(1))) any_word;
    unsigned length = (unsigned)(from_end - from), done = 0;

    for (; done != (length & ~3U); done += 4)
        *(any_word *)(to + done) = *(const any_word *)(from + done);
    for (; done != length; done++)
        to[done] = from[done];
    return to + length;
}

unsigned pcsamp_packet_next_line(struct pcsamp_encoder *encoder, char line[PCSAMP_LINE_BYTES])
{
    static const char marker[] = PCSAMP_MARKER;
    const char *unsent = encoder->unsent;

    if (unsent == encoder->end)
        return 0;

    unsigned room = room_in_line(encoder);
    int more = (unsigned)(encoder->end - unsent) > room;
    const char *piece_end = more ? unsent + room : encoder->end;
    char *end = copy(line, marker, marker + sizeof marker - 1);

    line[PCSAMP_VERSION_PLACE] = (char)('0' + encoder->version);
    end = pcsamp_encode(end, encoder->tag);
    end = pcsamp_encode(end, encoder->sequence++);
    end = pcsamp_encode(end, (more ? PCSAMP_PIECE_MORE : 0U) |
                                 (unsent != encoder->text ? PCSAMP_PIECE_CONTINUED : 0U));
    end = copy(end, unsent, piece_end);
    end = pcsamp_encode_check(end, pcsamp_crc(line, (pcsamp_word)(end - line)));
    *end++ = '\r';
    *end++ = '\n';
    encoder->unsent = piece_end;
    return (unsigned)(end - line);
}
