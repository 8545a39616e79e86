/* The Trace Event format of Perfetto and Chromium. Its "processes" group our tracks. */
#include <jansson.h>
#include <math.h>

#include "exports/export.h"
#include "exports/project_paths.h"
#include "support/messages.h"
#include "support/word_set.h"

enum {
    GROUP_CPUS = 1,
    GROUP_MARKS,
    GROUP_TASKS
};

typedef struct {
    FILE *stream;
    GHashTable *quoted; /* by the profile's text */
    WordSet *tracks;
    guint track_count;
} Writer;

static const char *quoted(Writer *writer, const char *text)
{
    char *result = g_hash_table_lookup(writer->quoted, text);

    if (!result) {
        json_auto_t *string = json_string(text);

        result = json_dumps(string, JSON_ENCODE_ANY);
        g_hash_table_insert(writer->quoted, g_strdup(text), result);
    }
    return result;
}

static void write_name(Writer *writer, const char *kind, guint group, guint track, const char *name)
{
    fprintf(writer->stream,
            "{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":%s}}",
            kind, group, track, quoted(writer, name));
}

/* A track holds the calls of one stack, so that they nest, even if the program gives one name to
 * several. Its number is unlike any group's, since Perfetto takes them for a kernel's. */
static guint track_of(Writer *writer, const TimedInterval *slice, guint group)
{
    const Stack *stack = slice->stack;
    const Label *task = group == GROUP_TASKS ? stack->task : NULL;
    bool is_of_cpu = group == GROUP_CPUS || (group == GROUP_TASKS && !slice->track);
    const guint key[] = {group, group == GROUP_TASKS ? slice->track : 0, task ? task->index + 1 : 0,
                         is_of_cpu ? stack->cpu : 0};
    guint index = word_set_add(writer->tracks, key, sizeof key), number = GROUP_TASKS + 1 + index;

    if (index == writer->track_count) {
        g_autofree char *cpu = g_strdup_printf("CPU %u", stack->cpu);

        writer->track_count++;
        fputs(",\n", writer->stream);
        write_name(writer, "thread", group, number,
                   task                   ? task->name
                   : group == GROUP_MARKS ? "marks"
                                          : cpu);
    }
    return number;
}

static const char *name_of(const TimedInterval *slice)
{
    const Stack *stack = slice->stack;
    const Label *label = slice->kind == PCSAMP_INTERVAL_MARK ? stack->mark : stack->task;

    if (stack->leaf)
        return location_function(stack->leaf)->name;
    return slice->kind == PCSAMP_INTERVAL_IDLE ? "[idle]" : label ? label->name : NO_LABEL_NAME;
}

/* To the nanosecond. */
static double microseconds(double seconds)
{
    return round(1e9 * seconds) / 1e3;
}

/* Chromium drops a slice whose start and duration add up, in doubles, to more than its caller's. An
 * end whose last bit is 0 comes out the same from any start, since ties round to it. */
static double duration_between(double start, double end)
{
    guint64 bits;

    memcpy(&bits, &end, sizeof bits);
    bits &= ~(guint64)1;
    memcpy(&end, &bits, sizeof end);
    return end - start;
}

static void write_slice(Writer *writer, const TimedInterval *slice)
{
    guint group = slice->stack->leaf                    ? GROUP_TASKS
                  : slice->kind == PCSAMP_INTERVAL_MARK ? GROUP_MARKS
                                                        : GROUP_CPUS;
    guint track = track_of(writer, slice, group);
    double start = microseconds(slice->start);

    fprintf(writer->stream,
            ",\n{\"ph\":\"X\",\"name\":%s,\"cat\":\"%s\",\"pid\":%u,\"tid\":%u,\"ts\":%.3f,\"dur\":"
            "%.17g",
            quoted(writer, name_of(slice)), interval_kind_name(slice->kind), group, track, start,
            duration_between(start, microseconds(slice->start + slice->longest)));
    if (slice->vector)
        fprintf(writer->stream, ",\"args\":{\"vector\":%u}", slice->vector - 1);
    fputc('}', writer->stream);
}

static void write_trace(const Profile *profile, FILE *stream)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free);
    g_autofree char *title = export_title(profile);
    Writer writer = {stream, names, word_set_new(), 0};

    if (!profile->account.outside.is_traced)
        fail("the capture has no trace; record it with `pcsamp record --trace`");
    fprintf(stream, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"profile\":%s",
            quoted(&writer, title));
    for (guint i = 0; i < profile->warnings->len; i++) {
        const Warning *warning = warning_at(profile->warnings, i);
        g_autofree char *text = with_project_paths(profile, warning->text);

        fprintf(stream, ",\"%s\":%s", warning->id, quoted(&writer, text));
    }
    fputs("},\"traceEvents\":[\n", stream);
    write_name(&writer, "process", GROUP_CPUS, 0, "CPUs");
    fputs(",\n", stream);
    write_name(&writer, "process", GROUP_MARKS, 0, "Marks");
    fputs(",\n", stream);
    write_name(&writer, "process", GROUP_TASKS, 0, "Tasks");
    for (guint i = 0; i < profile->trace->len; i++)
        write_slice(&writer, &g_array_index(profile->trace, TimedInterval, i));
    fputs("\n]}\n", stream);
    word_set_free(writer.tracks);
}

REGISTER_EXPORT(.name = "trace", .suffix = ".trace.json", .needs_trace = true,
                .functions_only = true, .write = write_trace)
