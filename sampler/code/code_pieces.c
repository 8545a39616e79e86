/* The pieces never overlap. They form a treap: a search tree by address that is also a heap by a
 * hash, which keeps it shallow whatever the order of the loads. */
#include "code/code_pieces.h"

static struct piece pieces[PIECE_MAX];
static struct piece *root;
static struct piece *spare; /* a list, through `higher` */
static unsigned in_tree, ever_used;
static pcsamp_word largest_load;
static struct range doubtful = {~0U, 0}; /* around all that found no room */

static pcsamp_word priority(const struct piece *piece)
{
    const pcsamp_word golden_ratio = 0x9e3779b1;

    return (pcsamp_word)piece / sizeof *piece * golden_ratio;
}

static struct piece **link_toward(struct piece *parent, const struct piece *piece)
{
    return piece->range.first < parent->range.first ? &parent->lower : &parent->higher;
}

static void link_in(struct piece *piece)
{
    struct piece **link = &root, **lower = &piece->lower, **higher = &piece->higher;

    while (*link && priority(*link) > priority(piece))
        link = link_toward(*link, piece);
    for (struct piece *rest = *link; rest; rest = *link_toward(rest, piece)) {
        if (rest->range.first < piece->range.first) {
            *lower = rest;
            lower = &rest->higher;
        } else {
            *higher = rest;
            higher = &rest->lower;
        }
    }
    *lower = *higher = 0;
    *link = piece;
}

static void link_out(const struct piece *piece)
{
    struct piece **link = &root, *lower = piece->lower, *higher = piece->higher;

    while (*link != piece)
        link = link_toward(*link, piece);
    while (lower && higher) {
        if (priority(lower) > priority(higher)) {
            *link = lower;
            link = &lower->higher;
            lower = *link;
        } else {
            *link = higher;
            link = &higher->lower;
            higher = *link;
        }
    }
    *link = lower ? lower : higher;
}

static void add(struct range range, pcsamp_word method, pcsamp_word method_start)
{
    if (in_tree == PIECE_MAX) {
        doubtful = range_around(doubtful, range);
        return;
    }
    struct piece *piece = spare ? spare : &pieces[ever_used++];

    spare = piece->higher;
    piece->range = range;
    piece->method = method;
    piece->method_start = method_start;
    link_in(piece);
    in_tree++;
}

static void discard(struct piece *piece)
{
    link_out(piece);
    piece->higher = spare;
    spare = piece;
    in_tree--;
}

struct piece *pcsamp_piece_first(struct range within)
{
    struct piece *found = 0;

    for (struct piece *piece = root; piece;) {
        if (piece->range.last < within.first) {
            piece = piece->higher;
        } else {
            found = piece;
            piece = piece->lower;
        }
    }
    return found && found->range.first <= within.last ? found : 0;
}

struct piece *pcsamp_piece_next(const struct piece *piece, struct range within)
{
    if (piece->range.last >= within.last)
        return 0;
    return pcsamp_piece_first((struct range){piece->range.last + 1, within.last});
}

static void clear(struct range range)
{
    for (struct piece *piece = pcsamp_piece_first(range); piece;
         piece = pcsamp_piece_next(piece, range)) {
        pcsamp_word last = piece->range.last;

        if (piece->range.first < range.first) {
            piece->range.last = range.first - 1;
            if (last > range.last)
                add((struct range){range.last + 1, last}, piece->method, piece->method_start);
        } else if (last > range.last) {
            piece->range.first = range.last + 1;
        } else {
            discard(piece);
        }
    }
}

/* A method that has kept its first byte is the latest with that start. Otherwise the unload may
 * be of one that has no piece left, and what is left of the others is in doubt. */
static void unload(pcsamp_word start)
{
    const struct range reach = range_of(start, largest_load);
    const struct piece *head = pcsamp_piece_first((struct range){start, start});
    const pcsamp_word method = head && head->method_start == start ? head->method : UNKNOWN_METHOD;

    for (struct piece *piece = pcsamp_piece_first(reach); piece;
         piece = pcsamp_piece_next(piece, reach)) {
        if (method && piece->method == method)
            discard(piece);
        else if (!method && piece->method_start == start)
            piece->method = UNKNOWN_METHOD;
    }
}

int pcsamp_pieces_have_room(void)
{
    /* An event can bring an unlogged one with it, and each can cut a piece in two. */
    return in_tree + 4 <= PIECE_MAX;
}

void pcsamp_pieces_apply(const struct pcsamp_code_event *event)
{
    if (!event->size) {
        unload(event->start);
        return;
    }
    struct range range = range_of(event->start, event->size);

    if (event->size > largest_load)
        largest_load = event->size;
    clear(range);
    add(range, event->number, event->start);
}

void pcsamp_pieces_doubt(struct range range)
{
    clear(range);
    add(range, UNKNOWN_METHOD, range.first);
}

int pcsamp_pieces_hold(const struct pcsamp_code_event *load)
{
    struct range range = range_of(load->start, load->size);

    for (struct piece *piece = pcsamp_piece_first(range); piece;
         piece = pcsamp_piece_next(piece, range)) {
        if (piece->method == load->number)
            return 1;
    }
    return 0;
}

int pcsamp_pieces_in_doubt(struct range range)
{
    return ranges_meet(range, doubtful);
}
