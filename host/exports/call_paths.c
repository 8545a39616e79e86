#include "exports/call_paths.h"

static int compare_paths(gconstpointer first, gconstpointer second)
{
    const CallPath *a = *(CallPath *const *)first;
    const CallPath *b = *(CallPath *const *)second;

    for (guint i = 0; i < MIN(a->depth, b->depth); i++)
        if (a->functions[i] != b->functions[i])
            return strcmp(a->functions[i]->name, b->functions[i]->name);
    return (int)a->depth - (int)b->depth;
}

GPtrArray *call_paths(const Profile *profile)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    GPtrArray *distinct = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];
        stack_frames(stack, frames);

        CallPath *path = g_malloc(sizeof *path + frames->len * sizeof *path->functions);
        path->count = stack->count;
        path->depth = frames->len;
        for (guint depth = 0; depth < frames->len; depth++)
            path->functions[depth] = ((const Frame *)frames->pdata[depth])->function;
        g_ptr_array_add(all, path);
    }
    g_ptr_array_sort(all, compare_paths);

    CallPath *latest = NULL;
    for (guint i = 0; i < all->len; i++) {
        CallPath *path = all->pdata[i];
        if (latest && compare_paths(&latest, &path) == 0) {
            latest->count += path->count;
            g_free(path);
        } else {
            g_ptr_array_add(distinct, latest = path);
        }
    }
    return distinct;
}
