/* `report --by program`. A program's total takes in the system calls that it made. */
#include "views/by_program.h"

#include "views/grouping.h"
#include "views/view.h"

const char *program_name_of(const Location *location, const Frame *frame)
{
    const Function *function = frame->function;

    if (function->kind == FUNCTION_MARKER)
        return function->name;
    if (function->kind == FUNCTION_GENERATED)
        return "[generated code]";
    if (location->module)
        return location->module->name;
    return location->in_unknown_program ? USER_CODE_NAME : function->name;
}

static gconstpointer the_program(const Location *location, const Frame *frame)
{
    return program_name_of(location, frame);
}

static void describe_program(Table *table, const Profile *profile, gconstpointer subject)
{
    const char *path = NULL;

    for (guint i = 0; i < profile->modules->len; i++) {
        const Module *module = profile->modules->pdata[i];
        path = module->name == subject ? module->path : path;
    }
    table_add_text(table, subject);
    table_add_text(table, path);
}

static Table *by_program(const Profile *profile)
{
    static const Column columns[] = {{"file", NULL, COLUMN_TEXT, STYLE_PLAIN}};
    static const Grouping grouping = {"program", .of_frame = the_program,
                                      .describe = describe_program, .columns = columns,
                                      .column_count = G_N_ELEMENTS(columns)};

    return explain_unnamed(grouping_table(profile, &grouping), profile);
}

REGISTER_VIEW("program", by_program)
