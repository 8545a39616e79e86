/* The inside of a table, for the files that print it. */
#ifndef VIEWS_TABLE_CELLS_H
#define VIEWS_TABLE_CELLS_H

#include "views/table.h"

typedef union {
    const char *text; /* in a COLUMN_TEXT */
    double number;    /* in any other */
    guint64 bits;
} Cell;

struct Table {
    Column *columns;
    guint column_count;
    GArray *cells; /* row by row */
    GStringChunk *texts;
    GPtrArray *footnotes;
    guint top;            /* how many rows to keep; 0 is all */
    guint64 rows_printed; /* and then dropped from the cells */

    /* Of a lazy table, until it is printed. */
    void (*add_rows)(Table *table, void *context);
    void *context;
    GDestroyNotify free_context;

    /* While it is printed as JSON or CSV. */
    void (*print_rows)(const Table *table, guint rows, FILE *stream);
    FILE *stream;
};

static inline guint table_row_count(const Table *table)
{
    return table->cells->len / MAX(table->column_count, 1);
}

static inline Cell table_cell(const Table *table, guint row, guint column)
{
    return g_array_index(table->cells, Cell, row * table->column_count + column);
}

/* Adds the rows of a lazy table. */
void table_fill(Table *table);

bool cell_is_known(const Column *column, Cell cell);

/* Formatting is slow, and in a sorted table most cells are like the one above. */
typedef struct {
    Cell cell;
    char *text; /* NULL at first */
} CellCache;

typedef char *CellFormat(const Column *column, Cell cell);

const char *cached_cell_text(CellCache *cache, const Column *column, Cell cell, CellFormat *format);
/* Frees an array of one for each column. */
void cell_caches_free(const Table *table, CellCache *caches);

#endif
