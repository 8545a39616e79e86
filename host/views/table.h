/* Rows and columns, printed as aligned text, as JSON or as CSV. */
#ifndef VIEWS_TABLE_H
#define VIEWS_TABLE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef enum {
    COLUMN_TEXT,
    COLUMN_COUNT,
    COLUMN_NUMBER,
    COLUMN_PERCENT, /* from 0 to 100 */
    COLUMN_SECONDS, /* text gives it a fitting unit */
    COLUMN_FLAG
} ColumnType;

typedef struct {
    const char *key;     /* in JSON and CSV; NULL leaves it out of those */
    const char *heading; /* in text; NULL leaves it out of that */
    ColumnType type;
    enum {
        STYLE_PLAIN,
        STYLE_FAINT,
        STYLE_HEAT,     /* a percentage that is coloured by its size */
        STYLE_SIGNED,   /* a change */
        STYLE_RANGE_END /* joined to the column before it, under that one's heading */
    } style;
} Column;

typedef struct Table Table;

Table *table_new(const Column *columns, guint column_count);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Each fills the next cell, row by row. NULL and NAN stand for "not known"; text leaves out a
 * column in which nothing is known. Texts are copied, and must be printable. */
void table_add_text(Table *table, const char *text);
void table_add_format(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void table_add_number(Table *table, double number);
/* Four cells: the count, its percentage, and the ends of that one's 95% interval. */
void table_add_share(Table *table, guint64 count, guint64 samples);

/* A line under the rows, in text only. */
void table_add_footnote(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Drops all rows after these, and says so in a footnote. 0 keeps all. */
void table_keep_top(Table *table, guint rows);

void table_print_text(const Table *table, FILE *stream);
void table_print_csv(const Table *table, FILE *stream);
/* An array of objects. */
void table_print_json(const Table *table, FILE *stream);

#endif
