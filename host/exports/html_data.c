#include "exports/html_data.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

#include "exports/export.h"
#include "profile/code.h"
#include "views/account.h"

enum {
    MOST_SLICES = 1000,
    CONTEXT_LINES = 3 /* of source, on each side of a sampled line */
};

static int write_escaped(const char *text, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(text[i], stream);
    }
    return 0;
}

/* Frees the value. */
static void write_member(const char *key, json_t *value, FILE *stream)
{
    fprintf(stream, "\"%s\":", key);
    json_dump_callback(value, write_escaped, stream, JSON_COMPACT | JSON_ENCODE_ANY);
    fputs(",\n", stream);
    json_decref(value);
}

static json_t *warnings_of(const Profile *profile)
{
    json_t *warnings = json_array();

    for (guint i = 0; i < profile->warnings->len; i++)
        json_array_append_new(warnings, json_string(profile->warnings->pdata[i]));
    return warnings;
}

static json_t *functions_of(const Profile *profile)
{
    json_t *functions = json_array();

    for (guint i = 0; i < profile->functions->len; i++) {
        const Function *function = profile->functions->pdata[i];
        json_array_append_new(functions, json_pack("{s:s, s:s*, s:s*}", "name", function->name,
                                                   "file", function->file, "why", function->why));
    }
    return functions;
}

static json_t *names_of(const GPtrArray *labels, const char *none)
{
    json_t *names = json_pack("[s]", none);

    for (guint i = 0; i < labels->len; i++)
        json_array_append_new(names, json_string(((const Label *)labels->pdata[i])->name));
    return names;
}

static json_t *labels_of(const Profile *profile)
{
    json_t *cpus = json_array();

    for (guint cpu = 0; cpu < PCSAMP_CPU_MAX; cpu++)
        json_array_append_new(cpus, json_sprintf("CPU %u", cpu));
    return json_pack("{s:o, s:o, s:o, s:[s,s]}", "task", names_of(profile->tasks, "no task"),
                     "mark", names_of(profile->marks, "no mark"), "cpu", cpus, "mode", "kernel",
                     "user");
}

static void add_source_around(const Profile *profile, const Frame *frame, json_t *sources)
{
    json_t *texts = json_object_get(sources, frame->file);

    if (!texts)
        json_object_set_new(sources, frame->file, texts = json_object());
    for (guint line = MAX(frame->line, CONTEXT_LINES + 1) - CONTEXT_LINES;
         line <= (guint64)frame->line + CONTEXT_LINES && line < G_MAXUINT; line++) {
        const char *text = profile_source_text(profile, frame->function->module, frame->file, line);
        g_autofree char *number = g_strdup_printf("%u", line);
        if (text)
            json_object_set_new(texts, number, json_string(text));
    }
}

/* Writes the sampled source lines and their text. Returns each location's place among them. */
static guint *write_lines(const Profile *profile, FILE *stream)
{
    guint *places = g_new0(guint, profile->locations->len);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *lines = json_pack("[n]");
    json_t *sources = json_object();

    for (guint i = 0; i < profile->stacks->len; i++) {
        const Location *leaf = ((const Stack *)profile->stacks->pdata[i])->leaf;
        const Frame *frame = &leaf->frames[0];
        if (!frame->file || !frame->line || places[leaf->index])
            continue;

        char *key = g_strdup_printf("%u:%s", frame->line, frame->file);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
        if (!place) {
            place = (guint)json_array_size(lines);
            json_array_append_new(lines, json_pack("{s:s, s:I}", "file", frame->file, "number",
                                                   (json_int_t)frame->line));
            add_source_around(profile, frame, sources);
        }
        g_hash_table_insert(known, key, GUINT_TO_POINTER(place));
        places[leaf->index] = place;
    }
    write_member("lines", lines, stream);
    write_member("sources", sources, stream);
    write_member("context", json_integer(CONTEXT_LINES), stream);
    return places;
}

/* Stacks and slices are millions of numbers, too many to hold as Jansson's values. */
static void write_stacks(const Profile *profile, const guint *line_places, FILE *stream)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();

    fputs("\"stacks\":[", stream);
    for (guint i = 0; i < profile->stacks->len; i++) {
        const Stack *stack = profile->stacks->pdata[i];
        fprintf(stream, "%s[%u,%u,%u,%d,%u,[", i ? "," : "",
                stack->task ? stack->task->index + 1 : 0, stack->mark ? stack->mark->index + 1 : 0,
                stack->cpu, (stack->flags & PCSAMP_SAMPLE_USER) != 0,
                line_places[stack->leaf->index]);
        stack_frames(stack, frames);
        for (guint depth = 0; depth < frames->len; depth++)
            fprintf(stream, "%s%u", depth ? "," : "",
                    ((const Frame *)frames->pdata[depth])->function->index);
        fputs("]]", stream);
    }
    fputs("],\n", stream);
}

static void write_one_slice_for_all(const Profile *profile, FILE *stream)
{
    fputs("\"slices\":[[", stream);
    for (guint i = 0; i < profile->stacks->len; i++)
        fprintf(stream, "%s%u,%" PRIu64, i ? "," : "", i,
                ((const Stack *)profile->stacks->pdata[i])->weight);
    fputs("]]", stream);
}

/* Leaves the counts at zero, as it found them. */
static void write_slice(const Sample *first, const Sample *end, guint64 *counts, FILE *stream)
{
    for (const Sample *sample = first; sample < end; sample++)
        counts[sample->stack->index] += sample->weight;
    for (const Sample *sample = first; sample < end; sample++) {
        guint stack = sample->stack->index;
        if (counts[stack])
            fprintf(stream, "%s%u,%" PRIu64, sample > first ? "," : "", stack, counts[stack]);
        counts[stack] = 0;
    }
}

static void write_slices(const Profile *profile, FILE *stream)
{
    const Sample *next = &g_array_index(profile->timeline, Sample, 0);
    const Sample *last = next + profile->timeline->len - 1;
    double tick = profile->period > 0 ? profile->period : 1;
    double start = next->time;
    double length = last->time + tick - start;
    guint count = (guint)CLAMP(round(length / tick), 1, MOST_SLICES);
    g_autofree guint64 *counts = g_new0(guint64, profile->stacks->len);

    write_member("time",
                 json_pack("{s:f, s:f, s:s}", "start", start, "end", start + length, "unit",
                           profile->period > 0 ? "s" : "ticks"),
                 stream);
    fputs("\"slices\":[", stream);
    for (guint slice = 0; slice < count; slice++) {
        const Sample *first = next;
        /* A sample counts at its middle, where rounding cannot move it into another slice. */
        while (next <= last && next->time + tick / 2 < start + length * (slice + 1) / count)
            next++;
        fputs(slice ? ",\n[" : "[", stream);
        write_slice(first, next, counts, stream);
        fputc(']', stream);
    }
    fputc(']', stream);
}

void html_write_data(const Profile *profile, FILE *stream)
{
    g_autofree char *title = export_title(profile);

    fputc('{', stream);
    write_member("title", json_string(title), stream);
    write_member("account", account_to_json(profile), stream);
    write_member("warnings", warnings_of(profile), stream);
    write_member("functions", functions_of(profile), stream);
    write_member("labels", labels_of(profile), stream);

    g_autofree guint *line_places = write_lines(profile, stream);
    write_stacks(profile, line_places, stream);
    if (profile->timeline && profile->timeline->len)
        write_slices(profile, stream);
    else
        write_one_slice_for_all(profile, stream);
    fputc('}', stream);
}
