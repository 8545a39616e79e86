#include "load/labels.h"

#include "load/boot_code.h"
#include "load/counts.h"
#include "names/symbol_index.h"

/* The tasks, or the marks. */
typedef struct {
    Profile *profile;
    GPtrArray *labels;
    GHashTable *by_identity;
    bool are_tasks;
    const CodeMatch *match; /* of the capture in hand, if it is from outside */
} LabelSet;

/* The program that holds the block, or in the main program its function. */
static char *name_by_code(const LabelSet *set, const CaptureBlock *block)
{
    Owners owners = code_match_owners(set->match, block);
    const Owner *owner = owners.owners;

    if (owners.count != 1) {
        const char *stage = owners.count ? NULL : boot_code_name(set->profile, NULL, block);

        return g_strdup(stage ? stage : "task");
    }

    const Program *program = owner->file->program;
    if (owner->file->module != set->profile->modules->pdata[0])
        return g_path_get_basename(program->path);

    const Symbol *symbol = section_symbol_at(owner->section, owner_address(owner, block->address));
    return symbol ? readable_name(program, symbol->name) : g_strdup("task");
}

static char *plain_name(const LabelSet *set, const CaptureLabel *sent, guint32 number)
{
    const char *noun = set->are_tasks ? "task" : "mark";

    if (!sent && number == PCSAMP_LABEL_OVERFLOW) {
        warnings_add(set->profile->warnings, "labels-full",
                     "the target's table of tasks and marks was full; the later %ss are counted "
                     "together",
                     noun);
        return g_strdup_printf("[other %ss]", noun);
    }
    if (!sent)
        return g_strdup_printf("[%s whose name was lost, label %u]", noun, number);
    if (!*sent->name && sent->block)
        return name_by_code(set, sent->block);
    return *sent->name ? g_strdup(sent->name) : g_strdup_printf("%s %u", noun, sent->task_id);
}

static void map_label(LabelSet *set, const Capture *capture, guint32 number, GHashTable *map)
{
    if (number == 0 || g_hash_table_contains(map, GUINT_TO_POINTER(number)))
        return;

    const CaptureLabel *sent = g_hash_table_lookup(capture->labels, GUINT_TO_POINTER(number));
    g_autofree char *name = plain_name(set, sent, number);
    const char *safe = profile_text(set->profile, name);
    guint32 id = sent ? sent->task_id : PCSAMP_UNKNOWN;
    g_autofree char *identity = g_strdup_printf("%u %s", id, safe);
    Label *label = g_hash_table_lookup(set->by_identity, identity);

    if (!label) {
        label = g_new(Label, 1);
        g_autofree char *numbered =
            sent && !*sent->name && sent->block ? g_strdup_printf("%s #%u", safe, id) : NULL;

        *label = (Label){set->labels->len, numbered ? profile_text(set->profile, numbered) : safe,
                         safe, id};
        g_ptr_array_add(set->labels, label);
        g_hash_table_insert(set->by_identity, g_steal_pointer(&identity), label);
    }
    g_hash_table_insert(map, GUINT_TO_POINTER(number), label);
}

static LabelMap map_capture(LabelSet *tasks, LabelSet *marks, const Capture *capture)
{
    LabelMap map = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    const Counts *counts = capture->listener_data;

    for (guint row = 0; counts && row < counts->rows; row++) {
        const CountKey *key = word_set_get(counts->keys, row);

        map_label(tasks, capture, key->fields[PCSAMP_FIELD_TASK], map.tasks);
        map_label(marks, capture, key->fields[PCSAMP_FIELD_MARK], map.marks);
    }
    for (guint i = 0; capture->outside && i < capture->outside->intervals->len; i++) {
        const CaptureInterval *interval =
            &g_array_index(capture->outside->intervals, CaptureInterval, i);

        map_label(tasks, capture, (guint32)interval->row.task, map.tasks);
        map_label(marks, capture, (guint32)interval->row.mark, map.marks);
    }
    /* A task can remap without ever being sampled. */
    for (guint32 number = 1; counts && counts->map && number <= PCSAMP_LABEL_MAX; number++)
        if (g_hash_table_contains(capture->labels, GUINT_TO_POINTER(number)) &&
            !g_hash_table_contains(map.marks, GUINT_TO_POINTER(number)))
            map_label(tasks, capture, number, map.tasks);
    return map;
}

/* If the program gives its tasks ids, the numbers by which the recorder names the rest are none. */
static void keep_given_ids(Profile *profile)
{
    bool has_given = false;

    for (guint i = 0; i < profile->tasks->len; i++) {
        const Label *task = profile->tasks->pdata[i];

        has_given |= task->name == task->plain_name && task->id != PCSAMP_UNKNOWN;
    }
    for (guint i = 0; has_given && i < profile->tasks->len; i++) {
        Label *task = profile->tasks->pdata[i];

        if (task->name != task->plain_name)
            task->id = PCSAMP_UNKNOWN;
    }
}

static void add_ids_to_equal_names(Profile *profile)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < profile->tasks->len; i++) {
        Label *task = profile->tasks->pdata[i];
        if (task->name != task->plain_name)
            continue;

        Label *pair[] = {task, g_hash_table_lookup(by_name, task->plain_name)};

        for (gsize j = 0; pair[1] && j < G_N_ELEMENTS(pair); j++) {
            g_autofree char *name = g_strdup_printf("%s (%u)", task->plain_name, pair[j]->id);
            pair[j]->name = profile_text(profile, name);
        }
        g_hash_table_insert(by_name, (gpointer)task->plain_name, task);
    }
}

static void clear_map(gpointer data)
{
    LabelMap *map = data;

    g_hash_table_unref(map->tasks);
    g_hash_table_unref(map->marks);
}

GArray *map_labels(const GPtrArray *captures, const Programs *programs, Profile *profile)
{
    g_autoptr(GHashTable) task_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) mark_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LabelSet tasks = {profile, profile->tasks, task_ids, true, NULL};
    LabelSet marks = {profile, profile->marks, mark_ids, false, NULL};
    GArray *maps = g_array_new(FALSE, FALSE, sizeof(LabelMap));

    g_array_set_clear_func(maps, clear_map);
    for (guint i = 0; i < captures->len; i++) {
        const Capture *capture = captures->pdata[i];

        tasks.match = marks.match = capture->outside ? programs_code_match(programs, i) : NULL;

        LabelMap map = map_capture(&tasks, &marks, capture);
        g_array_append_val(maps, map);
    }
    keep_given_ids(profile);
    add_ids_to_equal_names(profile);
    return maps;
}
