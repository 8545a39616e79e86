/* pcsamp diff: what changed between two runs. */
#include "profile/load.h"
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
    if (argc != 5)
        fail_usage("give the old program and its capture, then the new program and its capture");
    if (g_str_equal(argv[2], "-") && g_str_equal(argv[4], "-"))
        fail_usage("only one of the captures can be standard input");
    if (top < 0)
        fail_usage("--top takes a number of rows");

    Format format = format_named(format_name);
    ProfileOptions old_options = common;
    if (old_capture) {
        old_options.capture = old_capture;
        old_options.merge = FALSE;
    }

    g_autoptr(Profile) old = profile_load(argv[1], argv[2], &old_options);
    g_autoptr(Profile) new = profile_load(argv[3], argv[4], &common);
    if (have_the_same_samples(old, new))
        warn("the two captures are identical: runs are repeatable, so only another --seed shows "
             "how much is noise");

    g_autoptr(Table) table = comparison_table(old, new, by_total);
    table_keep_top(table, (guint)top);
    print_comparison(old, new, table, format);
    return 0;
}

REGISTER_COMMAND("diff", "OLD-PROGRAM OLD-CAPTURE NEW-PROGRAM NEW-CAPTURE",
                 "Compare two runs, and mark the changes that are more than noise",
                 "pcsamp diff old.lnx old.pcs new.lnx new.pcs", diff)
