#include "profile/functions.h"

#include "profile/word_set.h"
#include "program/demangle.h"

typedef struct {
    Function function;
    const Symbol *symbol; /* or NULL */
} Entry;

/* It has no padding, since it serves as a key. Its texts are the profile's. */
typedef struct {
    const char *name, *file;
    const Module *module;
    guint64 distinction;
    FunctionKind kind;
    guint line;
} Identity;

struct Functions {
    Profile *profile;
    WordSet *identities; /* numbered like the profile's functions */
    GHashTable *by_symbol;
};

Functions *functions_new(Profile *profile)
{
    Functions *functions = g_new(Functions, 1);

    *functions = (Functions){profile, word_set_new(), g_hash_table_new(NULL, NULL)};
    return functions;
}

char *readable_name(const Program *program, const char *symbol)
{
    return demangle(symbol + (program->is_underscored && symbol[0] == '_' && symbol[1]));
}

/* `distinction` keeps apart functions that are alike in all else. */
static Entry *find_or_add(Functions *functions, Function function, guint64 distinction)
{
    Profile *profile = functions->profile;
    const Identity identity = {profile_text(profile, *function.name ? function.name : "[unnamed]"),
                               profile_text(profile, function.file),
                               function.module,
                               distinction,
                               function.kind,
                               function.line};

    function.index = word_set_add(functions->identities, &identity, sizeof identity);
    if (function.index == profile->functions->len) {
        bool has_own_symbol = *function.symbol && function.symbol != function.name;
        function.name = function.plain_name = identity.name;
        function.symbol = has_own_symbol ? profile_text(profile, function.symbol) : function.name;
        function.why = profile_text(profile, function.why);
        function.file = identity.file;
        g_ptr_array_add(profile->functions,
                        profile_copy(profile, &(Entry){function, NULL}, sizeof(Entry)));
    }
    return profile->functions->pdata[function.index];
}

const Function *function_of_symbol(Functions *functions, const Module *module, const Symbol *symbol,
                                   SourceLine definition)
{
    Entry *entry = g_hash_table_lookup(functions->by_symbol, symbol);

    if (entry)
        return &entry->function;

    g_autofree char *name = readable_name(module->program, symbol->name);
    Function function = {.name = name,
                         .symbol = symbol->name,
                         .module = module,
                         .file = definition.file ? definition.file : symbol->file,
                         .line = definition.line};
    entry = find_or_add(functions, function, 0);
    if (entry->symbol && symbol->is_ambiguous)
        entry = find_or_add(functions, function, entry->function.index + 1 + symbol->address);
    entry->symbol = symbol;
    entry->function.symbol = profile_text(functions->profile, symbol->name);
    entry->function.only_inlined = false;
    g_hash_table_insert(functions->by_symbol, (gpointer)symbol, entry);
    return &entry->function;
}

const Function *function_inlined(Functions *functions, const Module *module,
                                 const SourceFrame *frame)
{
    g_autofree char *name = demangle(frame->inlined_name);
    Function function = {.name = name,
                         .symbol = frame->inlined_name,
                         .module = module,
                         .file = frame->definition.file,
                         .line = frame->definition.line,
                         .only_inlined = true};

    return &find_or_add(functions, function, 0)->function;
}

const Function *function_named(Functions *functions, FunctionKind kind, const char *name,
                               const char *why)
{
    Function function = {.kind = kind, .name = name, .symbol = name, .why = why};

    return &find_or_add(functions, function, 0)->function;
}

static void count_in(GHashTable *counts, const char *text)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, text));

    g_hash_table_insert(counts, (gpointer)text, GUINT_TO_POINTER(count + 1));
}

static bool is_shared(GHashTable *counts, const char *text)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, text)) > 1;
}

static void note_path(Profile *profile, GHashTable *endings, const char *path)
{
    if (!path || !g_hash_table_insert(profile->short_paths, (gpointer)path, (gpointer)path))
        return;
    count_in(endings, path);
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        count_in(endings, slash + 1);
}

static void shorten_paths(Profile *profile)
{
    g_autoptr(GHashTable) endings = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter iterator;
    char *path;

    for (guint i = 0; i < profile->functions->len; i++)
        note_path(profile, endings, ((const Function *)profile->functions->pdata[i])->file);
    for (guint i = 0; i < profile->locations->len; i++) {
        const Location *location = profile->locations->pdata[i];
        for (guint j = 0; j < location->frame_count; j++)
            note_path(profile, endings, location->frames[j].file);
    }
    g_hash_table_iter_init(&iterator, profile->short_paths);
    while (g_hash_table_iter_next(&iterator, (gpointer *)&path, NULL))
        for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
            if (slash[1] && !is_shared(endings, slash + 1))
                g_hash_table_iter_replace(&iterator, slash + 1);
}

/* What can tell namesakes apart, the most helpful first. */
typedef enum {
    BY_MODULE,
    BY_UNIT,
    BY_PATH,
    BY_LINE,
    BY_ADDRESS,
    BY_INDEX
} Qualifier;

/* NULL if the function has no such thing. */
static char *qualifier_text(const Profile *profile, const Entry *entry, Qualifier qualifier)
{
    const Function *function = &entry->function;
    const char *path = profile_short_path(profile, function->file);

    switch (qualifier) {
    case BY_MODULE:
        if (function->kind == FUNCTION_GENERATED)
            return g_strdup("generated");
        return function->module ? g_strdup(function->module->name) : NULL;
    case BY_UNIT:
        if (entry->symbol && entry->symbol->file)
            return g_path_get_basename(entry->symbol->file);
        return path ? g_path_get_basename(path) : NULL;
    case BY_PATH:
        return g_strdup(path);
    case BY_LINE:
        return path && function->line ? g_strdup_printf("%s:%u", path, function->line) : NULL;
    case BY_ADDRESS:
        return entry->symbol ? g_strdup_printf("0x%08" ADDRESS_HEX, entry->symbol->address) : NULL;
    default:
        return g_strdup_printf("#%u", function->index);
    }
}

static bool tells_apart(const Profile *profile, const GPtrArray *namesakes, Qualifier qualifier)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < namesakes->len; i++) {
        char *text = qualifier_text(profile, namesakes->pdata[i], qualifier);
        if (!text || !g_hash_table_add(seen, text))
            return false;
    }
    return true;
}

static void qualify(Profile *profile, const GPtrArray *namesakes)
{
    const Entry *first = namesakes->pdata[0];
    /* A function whose namesake was not sampled is still not the only one. */
    Qualifier qualifier = namesakes->len == 1 ? BY_UNIT : BY_MODULE;

    if (namesakes->len == 1 && !(first->symbol && first->symbol->is_ambiguous))
        return;
    while (!tells_apart(profile, namesakes, qualifier))
        qualifier++;
    for (guint i = 0; i < namesakes->len; i++) {
        Entry *entry = namesakes->pdata[i];
        g_autofree char *text = qualifier_text(profile, entry, qualifier);
        g_autofree char *name = g_strdup_printf("%s (%s)", entry->function.plain_name, text);
        entry->function.name = profile_text(profile, name);
    }
}

static int compare_plain_names(gconstpointer left, gconstpointer right)
{
    guintptr a = (guintptr)(*(Function *const *)left)->plain_name;
    guintptr b = (guintptr)(*(Function *const *)right)->plain_name;

    return (a > b) - (a < b);
}

/* Equal names are one pointer, so sorting by that brings namesakes together. */
static void make_names_unique(Profile *profile)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_copy(profile->functions, NULL, NULL);
    g_autoptr(GPtrArray) namesakes = g_ptr_array_new();

    g_ptr_array_sort(sorted, compare_plain_names);
    for (guint i = 0; i < sorted->len; i++) {
        g_ptr_array_add(namesakes, sorted->pdata[i]);
        if (i + 1 == sorted->len || compare_plain_names(&sorted->pdata[i], &sorted->pdata[i + 1])) {
            qualify(profile, namesakes);
            g_ptr_array_set_size(namesakes, 0);
        }
    }
}

void functions_finish(Functions *functions)
{
    shorten_paths(functions->profile);
    make_names_unique(functions->profile);
    word_set_free(functions->identities);
    g_hash_table_unref(functions->by_symbol);
    g_free(functions);
}
