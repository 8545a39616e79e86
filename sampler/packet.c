#include "packet.h"

#include "crc.h"

static char text[PCSAMP_PACKET_MAX];
static const char *unsent = text, *text_end = text;
static pcsamp_word capture_tag, sequence;

void pcsamp_packets_restart(pcsamp_word tag)
{
    capture_tag = tag % PCSAMP_TAG_LIMIT;
    sequence = 0;
    pcsamp_packet_finish(text);
}

char *pcsamp_packet_text(void)
{
    return text;
}

static unsigned digits_of(pcsamp_word number)
{
    char digits[PCSAMP_NUMBER_MAX];

    return (unsigned)(pcsamp_encode(digits, number) - digits);
}

static unsigned room_in_line(void)
{
    unsigned marker = sizeof PCSAMP_MARKER - 1, piece = 1;

    return PCSAMP_LINE_MAX - marker - digits_of(capture_tag) - digits_of(sequence) - piece -
           PCSAMP_CHECK_DIGITS;
}

const char *pcsamp_packet_line_end(void)
{
    return text + room_in_line();
}

void pcsamp_packet_finish(const char *end)
{
    unsent = text;
    text_end = end;
}

void pcsamp_packet_words(pcsamp_word kind, const void *words, pcsamp_word count)
{
    char *end = pcsamp_encode(text, kind);

    for (pcsamp_word i = 0; i < count; i++)
        end = pcsamp_encode(end, ((const pcsamp_word *)words)[i]);
    pcsamp_packet_finish(end);
}

static char *copy(char *to, const char *from, const char *from_end)
{
    while (from < from_end)
        *to++ = *from++;
    return to;
}

unsigned pcsamp_packet_next_line(char line[PCSAMP_LINE_BYTES])
{
    static const char marker[] = PCSAMP_MARKER;

    if (unsent == text_end)
        return 0;

    unsigned room = room_in_line();
    int more = (unsigned)(text_end - unsent) > room;
    const char *piece_end = more ? unsent + room : text_end;
    char *end = copy(line, marker, marker + sizeof marker - 1);

    end = pcsamp_encode(end, capture_tag);
    end = pcsamp_encode(end, sequence++);
    end = pcsamp_encode(end, (more ? PCSAMP_PIECE_MORE : 0U) |
                                 (unsent != text ? PCSAMP_PIECE_CONTINUED : 0U));
    end = copy(end, unsent, piece_end);
    end = pcsamp_encode_check(end, pcsamp_crc(line, (pcsamp_word)(end - line)));
    *end++ = '\r';
    *end++ = '\n';
    unsent = piece_end;
    return (unsigned)(end - line);
}
