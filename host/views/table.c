#include <jansson.h>
#include <math.h>

#include "profile/statistics.h"
#include "views/table_cells.h"

Table *table_new(const Column *columns, guint column_count)
{
    Table *table = g_new(Table, 1);

    *table = (Table){g_memdup2(columns, column_count * sizeof *columns), column_count,
                     g_array_new(FALSE, FALSE, sizeof(Cell)), g_string_chunk_new(BUFSIZ),
                     g_ptr_array_new_with_free_func(g_free)};
    return table;
}

void table_free(Table *table)
{
    g_free(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->texts);
    g_ptr_array_unref(table->footnotes);
    g_free(table);
}

void table_add_text(Table *table, const char *text)
{
    Cell cell = {.text = text ? g_string_chunk_insert_const(table->texts, text) : NULL};

    g_array_append_val(table->cells, cell);
}

void table_add_format(Table *table, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add_text(table, text);
}

void table_add_number(Table *table, double number)
{
    Cell cell = {.number = number};

    g_array_append_val(table->cells, cell);
}

void table_add_share(Table *table, guint64 count, guint64 samples)
{
    Interval interval = wilson_interval(count, samples);

    table_add_number(table, (double)count);
    table_add_number(table, 100 * share_of(count, samples));
    table_add_number(table, 100 * interval.low);
    table_add_number(table, 100 * interval.high);
}

void table_add_footnote(Table *table, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(table->footnotes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void table_keep_top(Table *table, guint rows)
{
    guint all = table_row_count(table);

    if (rows == 0 || rows >= all)
        return;
    g_array_set_size(table->cells, rows * table->column_count);
    g_ptr_array_insert(table->footnotes, 0, g_strdup_printf("... and %u more", all - rows));
}

bool cell_is_known(const Column *column, Cell cell)
{
    return column->type == COLUMN_TEXT ? cell.text != NULL : isfinite(cell.number);
}

static void print_value(const Column *column, double number, FILE *stream)
{
    if (column->type == COLUMN_FLAG)
        fputs(number != 0 ? "true" : "false", stream);
    else
        fprintf(stream, column->type == COLUMN_COUNT ? "%.0f" : "%.7g", number);
}

static void print_csv_text(const char *text, FILE *stream)
{
    /* A spreadsheet would take such a cell for a formula. */
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@", first);
    bool is_quoted = strpbrk(text, ",;\"");

    fprintf(stream, "%s%s", is_quoted ? "\"" : "", is_formula ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', stream);
        fputc(*text, stream);
    }
    fputs(is_quoted ? "\"" : "", stream);
}

/* Row -1 is that of the keys. */
static void print_csv_row(const Table *table, gint64 row, FILE *stream)
{
    const char *separator = "";

    for (guint i = 0; i < table->column_count; i++) {
        const Column *column = &table->columns[i];
        if (!column->key)
            continue;
        fputs(separator, stream);
        separator = ",";
        if (row < 0)
            fputs(column->key, stream);
        else if (!cell_is_known(column, table_cell(table, (guint)row, i)))
            continue;
        else if (column->type == COLUMN_TEXT)
            print_csv_text(table_cell(table, (guint)row, i).text, stream);
        else
            print_value(column, table_cell(table, (guint)row, i).number, stream);
    }
    fputc('\n', stream);
}

void table_print_csv(const Table *table, FILE *stream)
{
    for (gint64 row = -1; row < table_row_count(table); row++)
        print_csv_row(table, row, stream);
}

static void print_json_cell(const Column *column, Cell cell, FILE *stream)
{
    if (!cell_is_known(column, cell)) {
        fputs("null", stream);
    } else if (column->type == COLUMN_TEXT) {
        json_auto_t *text = json_string(cell.text);
        json_dumpf(text, stream, JSON_ENCODE_ANY);
    } else {
        print_value(column, cell.number, stream);
    }
}

/* A row at a time, since a table can have millions. */
void table_print_json(const Table *table, FILE *stream)
{
    fputc('[', stream);
    for (guint row = 0; row < table_row_count(table); row++) {
        const char *separator = row ? ",\n    {" : "\n    {";

        for (guint i = 0; i < table->column_count; i++) {
            if (!table->columns[i].key)
                continue;
            fprintf(stream, "%s\"%s\": ", separator, table->columns[i].key);
            print_json_cell(&table->columns[i], table_cell(table, row, i), stream);
            separator = ", ";
        }
        fputc('}', stream);
    }
    fputs(table_row_count(table) ? "\n  ]" : "]", stream);
}
