#include "exports/html_data.h"

#include <stdlib.h>

#include "exports/export.h"
#include "exports/html_code.h"
#include "exports/html_json.h"
#include "exports/html_stacks.h"
#include "profile/remap_summary.h"
#include "views/account.h"
#include "views/view.h"

static json_t *warnings_of(const Profile *profile)
{
    json_t *warnings = json_array();

    for (guint i = 0; i < profile->warnings->len; i++)
        json_array_append_new(warnings, json_string(profile->warnings->pdata[i]));
    return warnings;
}

static json_t *names_of(const GPtrArray *labels)
{
    json_t *names = json_pack("[s]", NO_LABEL_NAME);

    for (guint i = 0; i < labels->len; i++)
        json_array_append_new(names, json_string(((const Label *)labels->pdata[i])->name));
    return names;
}

static json_t *labels_of(const Profile *profile)
{
    json_t *programs = json_pack("[s]", USER_CODE_NAME), *cpus = json_array();

    for (guint i = 0; i < profile->modules->len; i++)
        json_array_append_new(programs,
                              json_string(((const Module *)profile->modules->pdata[i])->name));
    for (guint cpu = 0; cpu < PCSAMP_CPU_MAX; cpu++)
        json_array_append_new(cpus, json_sprintf("CPU %u", cpu));
    return json_pack("{s:o, s:o, s:[s,s], s:o, s:o}", "task", names_of(profile->tasks), "program",
                     programs, "mode", "kernel", "user", "mark", names_of(profile->marks), "cpu",
                     cpus);
}

static void print_remaps(const Profile *profile, FILE *stream)
{
    g_auto(RemapSummary) summary = remap_summary(profile);
    g_autoptr(Table) table = summary.total.count ? view_named("remap")->build(profile) : NULL;

    if (table)
        table_print_text(table, stream);
}

/* What the terminal would show. */
static json_t *text_of(const Profile *profile, void (*print)(const Profile *, FILE *))
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);

    if (!stream)
        return json_string("");
    print(profile, stream);
    fclose(stream);

    json_t *string = json_string(text);
    free(text);
    return string;
}

void html_write_data(const Profile *profile, FILE *stream)
{
    g_autofree char *title = export_title(profile);

    fputc('{', stream);
    html_write_member("title", json_string(title), stream);
    html_write_member("account", account_to_json(profile), stream);
    html_write_member("accountText", text_of(profile, account_print_text), stream);
    html_write_member("remapText", text_of(profile, print_remaps), stream);
    html_write_member("warnings", warnings_of(profile), stream);
    html_write_member("labels", labels_of(profile), stream);
    html_write_code(profile, stream);
    html_write_stacks(profile, stream);
    fprintf(stream, "\"isExact\":%s}", profile->unit->is_exact ? "true" : "false");
}
