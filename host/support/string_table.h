/* Strings as ELF and DWARF store them: end to end, each with its NUL. */
#ifndef SUPPORT_STRING_TABLE_H
#define SUPPORT_STRING_TABLE_H

#include <glib.h>

/* Returns where the text begins. */
static inline guint32 string_table_add(GString *table, const char *text)
{
    guint32 offset = (guint32)table->len;

    g_string_append_len(table, text, (gssize)strlen(text) + 1);
    return offset;
}

#endif
