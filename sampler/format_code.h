/* The capture's packets for code that moves. Each states a fact that stays true, so a reader can
 * do without any of them, and take any of them twice. */
#ifndef PCSAMP_FORMAT_CODE_H
#define PCSAMP_FORMAT_CODE_H

#include "format.h"

/* Loads and unloads are events, numbered from 1 for as long as the machine runs. A method is known
 * by the number of its load. A sample's PCSAMP_FIELD_EPOCH is the latest number when it was taken.
 * The first five kinds begin with a struct pcsamp_code_event. */
enum pcsamp_code_packet_kind {
    /* The event, the start and size of the one before, then for a load: flags and the name. */
    PCSAMP_PACKET_EVENT = PCSAMP_PACKET_FIRST_FOR_CODE,
    PCSAMP_PACKET_BYTES, /* the load, an offset in it, its bytes from there as text */
    /* The load, the length of its table of lines, the index of the first that is here, their
     * file's name, then pairs: an offset and its line. */
    PCSAMP_PACKET_LINES,
    PCSAMP_PACKET_PIECE, /* the part of a load that was left at an epoch, then that epoch */
    PCSAMP_PACKET_EMPTY, /* an epoch, with a range in which no method was left then */

    PCSAMP_PACKET_CODE_STATUS,  /* struct pcsamp_code_status; repeated, and the latest holds */
    PCSAMP_PACKET_REMAP_STATUS, /* struct pcsamp_remap_status; likewise */
    PCSAMP_PACKET_MAPPING,      /* struct pcsamp_code_mapping; repeated */
    PCSAMP_PACKET_REMAPS        /* struct pcsamp_remaps; repeated, and the latest holds */
};

/* A load takes its range from whatever was there. An unload has size 0, and ends the latest load
 * with that start that has not been unloaded. */
struct pcsamp_code_event {
    pcsamp_word number, start, size;
};

enum {
    PCSAMP_LOAD_WHILE_SAMPLING = 1,
    PCSAMP_METHOD_NAME_MAX = 1023 /* bytes; also of a file's name */
};

/* Events that find the table full have no packet. Those in a row share one number, as a load with
 * no name over all that they touched. */
struct pcsamp_code_status {
    struct pcsamp_code_event latest;
    pcsamp_word lowest, highest; /* of the bytes of all loads */
    pcsamp_word refused;         /* calls that returned PCSAMP_ERROR_FULL since the last reset */
    pcsamp_word stray_lines;     /* tables of lines that matched no load, likewise */
    pcsamp_word settled;         /* latest.number again; anything else while the row changes */
};

/* PCSAMP_FIELD_WINDOWS holds the numbers of the mappings under a sample's frames, from its low bits
 * up. Where they overlap, the one in the lowest bits was made last. */
enum {
    PCSAMP_MAPPING_BITS = 10,
    PCSAMP_MAPPINGS_IN_SAMPLE = 3,
    PCSAMP_MAPPING_MAX = (1 << PCSAMP_MAPPING_BITS) - 2,
    PCSAMP_MAPPING_OVERFLOW, /* stands for those that found the table, or the sample, full */
    PCSAMP_WINDOWS_CHANGING = 1 << 30 /* a frame lay in a window while a remap was under way */
};

struct pcsamp_code_mapping {
    pcsamp_word number; /* from 1 */
    pcsamp_word window, size;
    pcsamp_word source; /* 0 for data */
};

/* Remaps are counted while sampling is on. Their cycles leave out those of ticks. */
struct pcsamp_remaps {
    pcsamp_word number;       /* from 1 */
    pcsamp_word window, size; /* size 0 stands for those that found the table full */
    pcsamp_word task;         /* a label number, or 0 */
    pcsamp_cycles count;
    pcsamp_cycles cycles;      /* from begin to end */
    pcsamp_cycles bookkeeping; /* from there until PCsamp_remap_end was done */
};

struct pcsamp_remap_status {
    pcsamp_word rows, mappings;  /* how many of struct pcsamp_remaps and of the mappings */
    pcsamp_word lowest, highest; /* of the bytes of all windows that have shown code */
    pcsamp_word unnamed;         /* remaps whose window or mapping found a table full */
    pcsamp_word cycle_khz;       /* 0 without a TSC, and then only the counts are known */
    pcsamp_word empty_cycles;    /* the `cycles` of a remap that does nothing */
    pcsamp_word call_cycles;     /* all that the two calls cost apart from `bookkeeping` */
};

#endif
