/* Tasks and marks. Each distinct one gets a number, which is all that a sample carries. */
#include "capture/journal.h"
#include "core.h"
#include "format/crc.h"
#include "record/recorder.h"
#include "record/records.h"

enum {
    JOURNAL_BYTES = 64 * 1024,
    SLOT_COUNT = 4096 /* twice the labels, so that searches are short and always end */
};

static char journal_text[JOURNAL_BYTES];
static unsigned short slots[SLOT_COUNT];              /* label numbers, by hash */
static unsigned short contents[PCSAMP_LABEL_MAX + 1]; /* where each one's id and text lie */
static unsigned short label_count;

static int take_number(const char **text, pcsamp_word number)
{
    char digits[PCSAMP_NUMBER_MAX];
    const char *end = pcsamp_encode(digits, number);

    for (const char *digit = digits; digit < end; digit++)
        if (*(*text)++ != *digit)
            return 0;
    return 1;
}

static int is_label(unsigned label, unsigned id, const char *name, pcsamp_word length)
{
    const char *text = journal_text + contents[label];
    int same = take_number(&text, id) && take_number(&text, length);

    for (pcsamp_word i = 0; same && i < length; i++)
        same = take_number(&text, (unsigned char)name[i]);
    return same;
}

/* Returns its number, or 0 if there is no room. */
static unsigned short add_label(unsigned id, const char *name, pcsamp_word length)
{
    struct pcsamp_journal *journal = &pcsamp_image.journals[PCSAMP_JOURNAL_LABELS];

    if (label_count == PCSAMP_LABEL_MAX)
        return 0;
    pcsamp_journal_open(journal, journal_text, JOURNAL_BYTES);

    struct pcsamp_entry entry = pcsamp_entry_begin(journal, PCSAMP_PACKET_LABEL);
    pcsamp_entry_number(&entry, label_count + 1U);
    contents[label_count + 1] = (unsigned short)(journal->next + entry.length);
    pcsamp_entry_number(&entry, id);
    pcsamp_entry_text(&entry, name, length);
    return pcsamp_entry_commit(&entry) == 0 ? ++label_count : 0;
}

/* A task that changes its name, as on an exec, is another label. */
static unsigned short label_of(unsigned id, const char *name)
{
    pcsamp_word length = name ? pcsamp_text_length(name, PCSAMP_NAME_MAX) : 0;

    pcsamp_want_records();

    pcsamp_word eflags = pcsamp_lock();
    pcsamp_word slot = (pcsamp_crc(name, length) + id * 2654435769U) % SLOT_COUNT;
    while (slots[slot] && !is_label(slots[slot], id, name, length))
        slot = (slot + 1) % SLOT_COUNT;
    if (!slots[slot])
        slots[slot] = add_label(id, name, length);

    unsigned short label = slots[slot] ? slots[slot] : PCSAMP_LABEL_OVERFLOW;
    pcsamp_unlock(eflags);
    return label;
}

PCSAMP_CALL void PCsamp_task(unsigned id, const char *name)
{
    pcsamp_set_task(label_of(id, name));
}

PCSAMP_CALL void PCsamp_mark(const char *label)
{
    pcsamp_mark = label ? label_of(0, label) : 0;
}
