#include "capture/journal.h"

#include "pcsampler.h"
#include "x86/x86.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): it is written to, by its address */
void pcsamp_journal_open(struct pcsamp_journal *journal, char *text, pcsamp_word size)
{
    journal->text = (pcsamp_word)text;
    journal->size = size;
}

static pcsamp_word room(const struct pcsamp_journal *journal)
{
    return journal->size - (journal->next - journal->oldest);
}

/* A character that finds no room makes the entry too long to commit. */
static void append(struct pcsamp_entry *entry, char character)
{
    struct pcsamp_journal *journal = entry->journal;

    if (entry->length >= room(journal)) {
        entry->length = PCSAMP_UNKNOWN;
        return;
    }
    ((char *)journal->text)[(journal->next + entry->length++) & (journal->size - 1)] = character;
}

struct pcsamp_entry pcsamp_entry_begin(struct pcsamp_journal *journal, pcsamp_word kind)
{
    struct pcsamp_entry entry = {journal, 0};

    pcsamp_entry_number(&entry, kind);
    return entry;
}

void pcsamp_entry_number(struct pcsamp_entry *entry, pcsamp_word number)
{
    char digits[PCSAMP_NUMBER_MAX];
    const char *end = pcsamp_encode(digits, number);

    for (const char *digit = digits; digit < end; digit++)
        append(entry, *digit);
}

void pcsamp_entry_text(struct pcsamp_entry *entry, const void *bytes, pcsamp_word count)
{
    const struct pcsamp_journal *journal = entry->journal;
    const unsigned char *byte = bytes;

    pcsamp_entry_number(entry, count);

    /* Generated code makes this hot: go fast where two digits a byte are sure to fit in a row. */
    pcsamp_word offset = (journal->next + entry->length) & (journal->size - 1);
    if (entry->length <= PCSAMP_PACKET_MAX && count <= PCSAMP_PACKET_MAX &&
        entry->length + 2 * count <= room(journal) && offset + 2 * count <= journal->size) {
        char *start = (char *)journal->text + offset, *end = start;
        for (; count > 0; count--)
            end = pcsamp_encode(end, *byte++);
        entry->length += (pcsamp_word)(end - start);
    }
    for (; count > 0; count--)
        pcsamp_entry_number(entry, *byte++);
}

int pcsamp_entry_commit(struct pcsamp_entry *entry)
{
    append(entry, '\n');
    if (entry->length > PCSAMP_PACKET_MAX)
        return PCSAMP_ERROR_FULL;
    compiler_barrier();
    entry->journal->next += entry->length;
    return 0;
}

pcsamp_word pcsamp_text_length(const char *text, pcsamp_word limit)
{
    pcsamp_word length = 0;

    while (length < limit && text[length])
        length++;
    return length;
}
