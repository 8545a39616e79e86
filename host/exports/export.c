#include "exports/export.h"

static GSList *formats;

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Export *)a)->name, ((const Export *)b)->name);
}

void export_register(const Export *format)
{
    formats = g_slist_insert_sorted(formats, (gpointer)format, compare_names);
}

const GSList *export_list(void)
{
    return formats;
}
