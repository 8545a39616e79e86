/* The inside of a table, for the files that print it. */
#ifndef VIEWS_TABLE_CELLS_H
#define VIEWS_TABLE_CELLS_H

#include "views/table.h"

typedef union {
    const char *text; /* in a COLUMN_TEXT */
    double number;    /* in any other */
} Cell;

struct Table {
    Column *columns;
    guint column_count;
    GArray *cells; /* row by row */
    GStringChunk *texts;
    GPtrArray *footnotes;
};

static inline guint table_row_count(const Table *table)
{
    return table->cells->len / table->column_count;
}

static inline Cell table_cell(const Table *table, guint row, guint column)
{
    return g_array_index(table->cells, Cell, row * table->column_count + column);
}

bool cell_is_known(const Column *column, Cell cell);

#endif
