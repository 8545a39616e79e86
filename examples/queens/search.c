/* A board is a list on the heap, the latest queen first. Each cell refers to a variable on the
 * binding stack, which holds the queen's column. The stack holds a choice for each open row.
 *
 * An idle worker takes an untried column from another's oldest choice. It copies nothing: its
 * board goes on into the areas of that worker and of those before it, its ancestors. */
#include "search.h"

#include <pcsampler.h>
#include <stdio.h>

#include "memory.h"

enum {
    QUEENS = 8,
    LAST_ROW_SHARED = 3, /* deeper choices hold too little work to be worth taking */
    STEPS_IN_TURN = 64
};

/* The words of a cell and of a choice. */
enum {
    CELL_VARIABLE,
    CELL_REST,
    CELL_WORDS
};

enum {
    CHOICE_ROW,
    CHOICE_COLUMN, /* the next to try */
    CHOICE_END,
    CHOICE_BOARD,
    CHOICE_CELLS, /* how many the worker had made */
    CHOICE_WORDS
};

typedef struct {
    unsigned id;
    unsigned choices;
    unsigned shared_cells; /* others may refer to these, so backtracking leaves them */
    char name[sizeof "worker 15"];
} Worker;

static Worker workers[WORKERS];
static unsigned solutions;

static unsigned *choice_of(const Worker *owner, unsigned level, const Worker *reader)
{
    return follow(reader->id, reference_to(owner->id, STACK, level * CHOICE_WORDS));
}

static void push_choice(Worker *worker, const unsigned words[CHOICE_WORDS])
{
    unsigned *choice = choice_of(worker, worker->choices++, worker);

    for (unsigned i = 0; i < CHOICE_WORDS; i++)
        choice[i] = words[i];
}

static int is_safe(const Worker *worker, Reference board, unsigned column)
{
    for (unsigned distance = 1; board != NO_REFERENCE; distance++) {
        const unsigned *cell = follow(worker->id, board);
        board = cell[CELL_REST];
        unsigned other = *follow(worker->id, cell[CELL_VARIABLE]);

        if (other == column || other == column + distance || other + distance == column)
            return 0;
    }
    return 1;
}

/* Returns the longer board. */
static Reference place_queen(const Worker *worker, unsigned cells, Reference board, unsigned column)
{
    const Reference variable = reference_to(worker->id, BINDINGS, cells);
    const Reference longer = reference_to(worker->id, HEAP, cells * CELL_WORDS);
    unsigned *cell = follow(worker->id, longer);

    cell[CELL_VARIABLE] = variable;
    cell[CELL_REST] = board;
    *follow(worker->id, variable) = column;
    return longer;
}

static void step(Worker *worker)
{
    unsigned *choice = choice_of(worker, worker->choices - 1, worker);

    if (choice[CHOICE_COLUMN] == choice[CHOICE_END]) {
        worker->choices--;
        return;
    }
    const unsigned row = choice[CHOICE_ROW], column = choice[CHOICE_COLUMN]++;
    if (!is_safe(worker, choice[CHOICE_BOARD], column))
        return;
    if (row == QUEENS - 1) {
        solutions++;
        return;
    }
    const unsigned cells =
        choice[CHOICE_CELLS] > worker->shared_cells ? choice[CHOICE_CELLS] : worker->shared_cells;
    const Reference board = place_queen(worker, cells, choice[CHOICE_BOARD], column);
    push_choice(worker, (unsigned[]){row + 1, 0, QUEENS, board, cells + 1});
}

static void steal(Worker *thief, Worker *victim)
{
    for (unsigned level = 0; level < victim->choices; level++) {
        unsigned *choice = choice_of(victim, level, thief);

        if (choice[CHOICE_ROW] > LAST_ROW_SHARED)
            break;
        if (choice[CHOICE_END] - choice[CHOICE_COLUMN] < 2)
            continue;
        if (victim->shared_cells < choice[CHOICE_CELLS])
            victim->shared_cells = choice[CHOICE_CELLS];
        const unsigned column = --choice[CHOICE_END];
        push_choice(thief,
                    (unsigned[]){choice[CHOICE_ROW], column, column + 1, choice[CHOICE_BOARD], 0});
        return;
    }
}

/* Returns whether the worker had anything to do. */
static int take_turn(Worker *worker)
{
    PCsamp_task(worker->id, worker->name);
    for (unsigned i = 1; i < WORKERS && !worker->choices; i++)
        steal(worker, &workers[(worker->id + WORKERS - i) % WORKERS]);
    if (!worker->choices)
        return 0;
    for (unsigned steps = 0; steps < STEPS_IN_TURN && worker->choices; steps++)
        step(worker);
    return 1;
}

unsigned search(void)
{
    solutions = 0;
    for (unsigned id = 0; id < WORKERS; id++) {
        workers[id] = (Worker){.id = id};
        sprintf(workers[id].name, "worker %u", id);
    }
    push_choice(workers, (unsigned[]){0, 0, QUEENS, NO_REFERENCE, 0});

    for (int busy = 1; busy;) {
        busy = 0;
        for (unsigned id = 0; id < WORKERS; id++)
            busy |= take_turn(&workers[id]);
    }
    return solutions;
}
