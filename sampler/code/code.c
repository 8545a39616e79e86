#include "code/code.h"

#include "code/code_hooks.h"
#include "code/code_journal.h"
#include "core.h"
#include "record/recorder.h"
#include "x86/memory.h"
#include "x86/x86.h"

enum {
    BYTES_IN_PACKET = 1024
};

static struct pcsamp_code_status status = {.lowest = ~0U};
static int latest_is_unlogged;
static pcsamp_word largest_load;

static void reset(void)
{
    status.refused = status.stray_lines = 0;
    pcsamp_code_journal_restart();
}

static void prepare(void)
{
    if (pcsamp_moving.reset_code)
        return;
    pcsamp_memory_prepare();
    pcsamp_moving_begin();

    pcsamp_word eflags = pcsamp_lock();
    pcsamp_code_journal_open();
    pcsamp_table_open(TABLE_CODE_STATUS, PCSAMP_PACKET_CODE_STATUS, &status, sizeof status, 1);
    pcsamp_moving.reset_code = reset;
    pcsamp_unlock(eflags);
}

static void count(pcsamp_word *counter)
{
    pcsamp_word eflags = pcsamp_lock();

    ++*counter;
    pcsamp_unlock(eflags);
}

int pcsamp_code_refuse(void)
{
    count(&status.refused);
    return PCSAMP_ERROR_FULL;
}

void pcsamp_code_count_stray_lines(void)
{
    prepare();
    count(&status.stray_lines);
}

/* An unload can reach as far as the largest load. */
static struct range reach_of(const struct pcsamp_code_event *event)
{
    return range_of(event->start, event->size ? event->size : largest_load);
}

/* Samples from now on come after the event. A tick can send the status at any point here. */
static void publish(const struct pcsamp_code_event *event)
{
    status.settled = ~0U;
    compiler_barrier();
    status.latest = *event;
    if (event->size) {
        struct range all =
            range_around((struct range){status.lowest, status.highest}, reach_of(event));
        status.lowest = all.first;
        status.highest = all.last;
    }
    compiler_barrier();
    status.settled = pcsamp_moving.epoch = event->number;
}

static void publish_unlogged(const struct pcsamp_code_event *event)
{
    if (latest_is_unlogged) {
        struct range both = range_around(reach_of(&status.latest), reach_of(event));
        publish(&(struct pcsamp_code_event){status.latest.number, both.first, range_size(both)});
    } else {
        publish(event);
    }
}

/* The name is null for an unload. Returns whether there was room. */
static int log_event(struct pcsamp_code_event *event, const char *name)
{
    pcsamp_word length = name ? pcsamp_text_length(name, PCSAMP_METHOD_NAME_MAX) : 0;
    pcsamp_word eflags;
    int has_room = pcsamp_code_journal_lock(name ? NEED_NAME : NEED_UNLOAD, 3, length, &eflags);

    event->number = status.latest.number + 1;
    if (event->size > largest_load)
        largest_load = event->size;
    if (has_room) {
        struct pcsamp_entry entry = pcsamp_code_entry(PCSAMP_PACKET_EVENT, event);
        pcsamp_entry_number(&entry, status.latest.start);
        pcsamp_entry_number(&entry, status.latest.size);
        if (name) {
            pcsamp_entry_number(&entry, pcsamp_status.running ? PCSAMP_LOAD_WHILE_SAMPLING : 0);
            pcsamp_entry_text(&entry, name, length);
        }
        pcsamp_entry_commit(&entry);
        publish(event);
    } else {
        publish_unlogged(event);
        event->number = 0;
    }
    latest_is_unlogged = !has_room;
    pcsamp_unlock(eflags);
    return has_room;
}

static int is_readable(pcsamp_word address, pcsamp_word size)
{
    return pcsamp_memory_lookup(address) != PCSAMP_UNMAPPED &&
           pcsamp_memory_lookup(address + size - 1) != PCSAMP_UNMAPPED;
}

/* Returns whether there was room. Code that is not mapped keeps its name, and has no bytes. */
static int log_bytes(const struct pcsamp_code_event *load, pcsamp_word bytes)
{
    pcsamp_word size, eflags;
    int has_room = 1;

    for (pcsamp_word offset = 0; has_room && offset < load->size; offset += size) {
        size = load->size - offset < BYTES_IN_PACKET ? load->size - offset : BYTES_IN_PACKET;
        if (!is_readable(bytes + offset, size))
            break;
        has_room = pcsamp_code_journal_lock(NEED_DETAIL, 1, size, &eflags);
        if (has_room) {
            struct pcsamp_entry entry = pcsamp_code_entry(PCSAMP_PACKET_BYTES, load);
            pcsamp_entry_number(&entry, offset);
            pcsamp_entry_text(&entry, (const void *)(bytes + offset), size);
            pcsamp_entry_commit(&entry);
        }
        pcsamp_unlock(eflags);
    }
    return has_room;
}

int pcsamp_code_load(struct pcsamp_code_event *load, const char *name, const pcsamp_word *bytes)
{
    load->number = 0;
    if (!name || !load->size || load->size - 1 > ~load->start)
        return PCSAMP_ERROR_ARGUMENT;
    prepare();
    if (!log_event(load, name) || (bytes && !log_bytes(load, *bytes)))
        return pcsamp_code_refuse();
    return 0;
}

PCSAMP_CALL int PCsamp_code_load(const char *name, const void *start, unsigned size)
{
    struct pcsamp_code_event load = {0, (pcsamp_word)start, size};

    return pcsamp_code_load(&load, name, &load.start);
}

PCSAMP_CALL int PCsamp_code_unload(const void *start)
{
    struct pcsamp_code_event unload = {0, (pcsamp_word)start, 0};

    /* Before any load there is nothing to end. */
    if (!largest_load)
        return 0;
    return log_event(&unload, 0) ? 0 : pcsamp_code_refuse();
}
