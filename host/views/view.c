#include "views/view.h"

static GSList *views;

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(((const View *)a)->name, ((const View *)b)->name);
}

void view_register(const View *view)
{
    views = g_slist_insert_sorted(views, (gpointer)view, compare_names);
}

const View *view_named(const char *name)
{
    const View wanted = {name, NULL};
    const GSList *found = g_slist_find_custom(views, &wanted, compare_names);

    return found ? found->data : NULL;
}

char *view_names(void)
{
    GString *names = g_string_new(NULL);

    for (const GSList *item = views; item; item = item->next)
        g_string_append_printf(names, "%s%s", names->len ? "|" : "",
                               ((const View *)item->data)->name);
    return g_string_free(names, FALSE);
}
