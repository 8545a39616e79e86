/* pcsamp diff: what changed between two runs. */
#include "commands/profile_operands.h"
#include "support/command.h"
#include "support/messages.h"
#include "views/account.h"
#include "views/comparison.h"
#include "views/presentation.h"
#include "views/style.h"

static bool have_the_same_samples(const Profile *old, const Profile *new)
{
    if (old->stacks->len != new->stacks->len || old->weight == 0)
        return false;
    for (guint i = 0; i < old->stacks->len; i++) {
        const Stack *a = old->stacks->pdata[i], *b = new->stacks->pdata[i];
        if (a->weight != b->weight || a->leaf->address != b->leaf->address)
            return false;
    }
    return true;
}

static void print_run(const char *title, const Profile *profile)
{
    print_coloured(stdout, COLOUR_BOLD, title);
    putchar('\n');
    account_print_text(profile, stdout);
    putchar('\n');
}

static void print_comparison(const Profile *old, const Profile *new, Table *table, Format format)
{
    if (format == FORMAT_JSON) {
        json_auto_t *head =
            json_pack("{s:o, s:o}", "old", profile_to_json(old), "new", profile_to_json(new));
        print_json_document(head, table);
    } else if (format == FORMAT_CSV) {
        table_print_csv(table, stdout);
    } else {
        print_run("Old run", old);
        print_run("New run", new);
        table_print_text(table, stdout);
    }
}

/* Gives both runs as many words: a capture, or a program and a capture. */
static GPtrArray *complete_operands(int count, char **words)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);

    if (count == 3 || count > 4)
        fail_usage("give the old capture and the new one, or each with its program before it");
    for (int i = 0; i < count; i++)
        g_ptr_array_add(all, g_strdup(words[i]));
    if (count < 2)
        g_ptr_array_add(all, newest_capture(count ? words[0] : NULL));
    if (count == 0)
        g_ptr_array_insert(all, 0, newest_capture(all->pdata[0]));
    if (count < 2)
        note("comparing %s with %s, the newest %s here", (char *)all->pdata[0],
             (char *)all->pdata[1], count ? "other capture" : "capture");
    if (g_str_equal(all->pdata[all->len / 2 - 1], "-") &&
        g_str_equal(all->pdata[all->len - 1], "-"))
        fail_usage("only one of the captures can be standard input");
    return all;
}

static int diff(int argc, char **argv)
{
    ProfileOptions common = {.functions_only = true};
    char *format_name = NULL, *old_capture = NULL;
    gboolean by_total = FALSE;
    int top = 0;
    const GOptionEntry own[] = {
        {"total", 0, 0, G_OPTION_ARG_NONE, &by_total, "Count the time in callees too", NULL},
        {"old-capture", 0, 0, G_OPTION_ARG_FILENAME, &old_capture,
         "Like --capture, for the old log alone", "N|first|last|all"},
        {"top", 0, 0, G_OPTION_ARG_INT, &top, "Show only the first rows", "N"},
        FORMAT_OPTION(&format_name),
        G_OPTION_ENTRY_NULL};
    g_autofree GOptionEntry *shared = profile_option_entries(&common);

    command_parse(&argc, &argv, (const GOptionEntry *[]){own, shared, NULL});
    if (top < 0)
        fail_usage("--top takes a number of rows");

    Format format = format_named(format_name);
    ProfileOptions old_options = common;
    if (old_capture) {
        old_options.capture = old_capture;
        old_options.merge = FALSE;
    }

    g_autoptr(GPtrArray) words = complete_operands(argc - 1, argv + 1);
    int each = (int)words->len / 2;
    ProfileOperands before = profile_operands(each, (char **)words->pdata, &old_options);
    ProfileOperands after = profile_operands(each, (char **)words->pdata + each, &common);
    g_autoptr(Profile) old = profile_load(before.program, before.capture, &old_options);
    g_autoptr(Profile) new = profile_load(after.program, after.capture, &common);
    if (have_the_same_samples(old, new))
        warn("the two captures are identical: runs are repeatable, so only another --seed shows "
             "how much is noise");

    g_autoptr(Table) table = comparison_table(old, new, by_total);
    table_keep_top(table, (guint)top);
    print_comparison(old, new, table, format);
    return 0;
}

REGISTER_COMMAND("diff", "[[PROGRAM] OLD-CAPTURE [[PROGRAM] NEW-CAPTURE]]",
                 "Compare two runs, and mark the changes that are more than noise",
                 "pcsamp diff old.pcs new.pcs", diff)
