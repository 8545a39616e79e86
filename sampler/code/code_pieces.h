/* What is left of each method after a run of events: the code journal's own summary, which lets
 * it drop those events. For the holder of pcsamp_lock. */
#ifndef PCSAMP_CODE_PIECES_H
#define PCSAMP_CODE_PIECES_H

#include "code/code_hooks.h"

enum {
    PIECE_MAX = 4096,
    UNKNOWN_METHOD = 0
};

struct piece {
    struct range range;
    pcsamp_word method, method_start;
    struct piece *lower, *higher;
};

/* Whether another event would find room. One that does not leaves its range in doubt. */
int pcsamp_pieces_have_room(void);
void pcsamp_pieces_apply(const struct pcsamp_code_event *event);
/* Code that we know nothing about took this range. */
void pcsamp_pieces_doubt(struct range range);

/* The pieces that meet a range, going up. Null follows the last. */
struct piece *pcsamp_piece_first(struct range within);
struct piece *pcsamp_piece_next(const struct piece *piece, struct range within);

/* Whether anything is left of the load. */
int pcsamp_pieces_hold(const struct pcsamp_code_event *load);
/* Whether a range that no piece covers may hold code all the same. */
int pcsamp_pieces_in_doubt(struct range range);

#endif
