#include "exports/html_code.h"

#include <math.h>

#include "exports/html_json.h"
#include "exports/project_paths.h"
#include "profile/code.h"
#include "profile/slowness.h"
#include "support/word_set.h"
#include "views/by_code.h"
#include "views/code_counts.h"

enum {
    CONTEXT_LINES = 3 /* of source, on each side of a line that is on some stack */
};

typedef struct {
    const Profile *profile;
    GHashTable *edited;
    json_t *files, *lines, *instructions;
    GHashTable *file_numbers; /* a path to its index, plus one */
    WordSet *line_numbers;
    guint *instruction_of; /* by location */
    GHashTable *copies;    /* what identifies a generated instruction, to its index plus one */
} Listing;

/* Why a function can have no source, if that is known. */
static const char *why_no_source(const Function *function)
{
    if (function->why)
        return function->why;
    if (function->kind == FUNCTION_GENERATED)
        return "This code was generated while the program ran, so it has no source.";
    if (function->kind == FUNCTION_MARKER)
        return "This name stands for no code.";
    if (function->module && !function->module->has_lines)
        return "Its program has no debug information; build it with -g for lines.";
    return NULL;
}

static const char *note_on(const Function *function)
{
    if (function->kind == FUNCTION_GENERATED)
        return "generated";
    return function->only_inlined ? "inlined" : NULL;
}

static void add_slowness(json_t *function, const Profile *profile, const guint64 *values)
{
    double each = cycles_per_instruction(profile, values);
    const char *reason = why_slow(profile, values);

    if (isfinite(each))
        json_object_set_new(function, "cyclesEach", json_sprintf("%.2f", each));
    if (reason)
        json_object_set_new(function, "slowBecause", json_string(reason));
}

static json_t *functions_of(const Profile *profile)
{
    json_t *functions = json_array();

    for (guint i = 0; i < profile->functions->len; i++) {
        const Function *function = profile->functions->pdata[i];
        const Module *module = function->module;

        json_array_append_new(
            functions,
            json_pack("{s:s, s:s*, s:s*, s:s*, s:s*, s:b, s:b, s:b, s:b}", "name", function->name,
                      "file", profile_short_path(profile, function->file), "note",
                      note_on(function), "why", why_no_source(function), "program",
                      module && module->index > 0 ? module->name : function->stage, "isCode",
                      function->kind == FUNCTION_COMPILED || function->kind == FUNCTION_GENERATED ||
                          function->stage,
                      "isUserCode", function->is_user_code, "isMarker",
                      function->kind == FUNCTION_MARKER, "isIdle", function->is_idle));
        if (profile->cycles)
            add_slowness(json_array_get(functions, i), profile, function->values);
    }
    json_array_append_new(functions,
                          json_pack("{s:s, s:s}", "name", "[thin calls]", "why",
                                    "Calls that were too thin to draw are left out here, to keep "
                                    "the page small. The tables count them."));
    return functions;
}

static guint add_file(Listing *listing, const char *path)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(listing->file_numbers, path));

    if (!number) {
        const char *name = profile_short_path(listing->profile, path);
        g_autofree char *relative = project_path(listing->profile, path);

        json_array_append_new(listing->files,
                              json_pack("{s:s, s:s, s:{}, s:b}", "path", relative, "name",
                                        name ? name : path, "text", "isEdited",
                                        g_hash_table_contains(listing->edited, path)));
        number = (guint)json_array_size(listing->files);
        g_hash_table_insert(listing->file_numbers, (gpointer)path, GUINT_TO_POINTER(number));
    }
    return number - 1;
}

static void add_text_around(const Profile *profile, const Frame *frame, json_t *file)
{
    for (guint line = MAX(frame->line, CONTEXT_LINES + 1) - CONTEXT_LINES;
         line <= (guint64)frame->line + CONTEXT_LINES && line < G_MAXUINT; line++) {
        const char *text = profile_source_text(profile, frame->function->module, frame->file, line);
        g_autofree char *number = g_strdup_printf("%u", line);

        if (text)
            json_object_set_new(json_object_get(file, "text"), number, json_string(text));
    }
}

static guint add_line(Listing *listing, const Frame *frame, guint file)
{
    const guint32 key[] = {frame->function->index, file, frame->file ? frame->line : 0};
    guint index = word_set_add(listing->line_numbers, key, sizeof key);

    if (index == json_array_size(listing->lines)) {
        json_array_append_new(listing->lines, json_pack("[I,I,I]", (json_int_t)key[0],
                                                        (json_int_t)key[1], (json_int_t)key[2]));
        if (key[2])
            add_text_around(listing->profile, frame, json_array_get(listing->files, key[1]));
    }
    return index;
}

/* The address goes as text, since JavaScript would round one of 64 bits. */
static void add_instruction(Listing *listing, const Location *location, Address file_address,
                            const char *text)
{
    Address distance = file_address - location->file_address;
    const Function *holder = location_function(location);
    g_autofree char *digits =
        address_text(listing->profile->architecture, location->address + distance,
                     far_address_plus(location->far, distance));
    g_autofree char *name = code_name(location->code, holder);
    const char *piece = g_str_equal(name, holder->name) ? "" : name;
    g_autofree char *place =
        location->code
            ? g_strdup_printf("%s+0x%" ADDRESS_HEX, piece, file_address - location->code->address)
            : g_strdup("");

    json_array_append_new(listing->instructions,
                          json_pack("[s,I,s,s]", holder->kind == FUNCTION_MARKER ? "" : digits,
                                    (json_int_t)holder->index, place, text));
}

/* Returns its index plus one. A generated function may have been loaded thousands of times. Within
 * its copies a jump has the same bytes, and a call that leaves them has the same text. */
static guint add_or_find_copy(Listing *listing, const Location *location,
                              const CodeInstruction *instruction)
{
    const Code *code = location->code;
    gpointer number = GSIZE_TO_POINTER(json_array_size(listing->instructions) + 1);

    if (code && !code->module) {
        Address offset = instruction->address - code->address;
        g_autofree char *bytes =
            g_base64_encode(code->bytes ? code->bytes + offset : NULL, instruction->size);
        g_autofree char *place = g_strdup_printf("%u %u %u ", location_function(location)->index,
                                                 code->size, (guint)offset);
        g_autofree char *by_bytes = g_strconcat(place, bytes, NULL);
        g_autofree char *by_text = g_strconcat(place, instruction->text, NULL);
        gpointer known = g_hash_table_lookup(listing->copies, by_bytes)
                             ?: g_hash_table_lookup(listing->copies, by_text);

        if (known)
            return GPOINTER_TO_UINT(known);
        g_hash_table_insert(listing->copies, g_steal_pointer(&by_bytes), number);
        g_hash_table_insert(listing->copies, g_steal_pointer(&by_text), number);
    }
    add_instruction(listing, location, instruction->address, instruction->text);
    return GPOINTER_TO_UINT(number);
}

/* A caller's location is the last byte of its call, and an idle one the byte after the hlt: each
 * goes to the instruction that holds it. */
static void add_instructions_of(Listing *listing, const Code *code, const GPtrArray *locations)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(BUFSIZ);
    g_autoptr(GArray) all =
        code && code->bytes ? code_instructions(listing->profile, code, texts) : NULL;
    g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
    guint at = 0;

    for (guint i = 0; i < locations->len; i++) {
        const Location *location = locations->pdata[i];
        Address address = location->file_address - location->idle;
        const CodeInstruction *found = NULL;

        for (at -= at > 0; all && at < all->len && !found; at += !found) {
            const CodeInstruction *next = &g_array_index(all, CodeInstruction, at);

            found = address < next->address + next->size ? next : NULL;
        }
        guint number = found ? GPOINTER_TO_UINT(g_hash_table_lookup(added, found)) : 0;
        if (!number) {
            number = add_or_find_copy(listing, location,
                                      found ? found : &(CodeInstruction){address, .text = ""});
            g_hash_table_insert(added, (gpointer)found, GUINT_TO_POINTER(number));
        }
        listing->instruction_of[location->index] = number - 1;
    }
}

/* In the order of the locations, so that the same profile gives the same page. */
static void add_instructions(Listing *listing)
{
    const GPtrArray *locations = listing->profile->locations;
    g_autoptr(CodeCounts) counts = code_counts_new(listing->profile);

    for (guint i = 0; i < locations->len; i++) {
        const Location *location = locations->pdata[i];
        const GPtrArray *neighbours = g_hash_table_lookup(counts->locations, location->code);

        if (neighbours->pdata[0] == location)
            add_instructions_of(listing, location->code, neighbours);
    }
}

/* An instruction's row ends with the functions that are inlined there. */
static void add_inlined(json_t *instruction, guint function)
{
    for (gsize i = 1; i < json_array_size(instruction); i++) {
        const json_t *item = json_array_get(instruction, i);

        if (json_is_integer(item) && json_integer_value(item) == function)
            return;
    }
    json_array_append_new(instruction, json_integer(function));
}

static FrameNumbers **number_frames(Listing *listing)
{
    const GPtrArray *locations = listing->profile->locations;
    gsize count = 0;

    for (guint i = 0; i < locations->len; i++)
        count += ((const Location *)locations->pdata[i])->frame_count;

    FrameNumbers **all = g_malloc(locations->len * sizeof *all + count * sizeof **all + 1);
    FrameNumbers *next = (FrameNumbers *)(all + locations->len);
    for (guint i = 0; i < locations->len; i++) {
        const Location *location = locations->pdata[i];
        guint instruction = listing->instruction_of[i];

        all[i] = next;
        for (guint j = 0; j < location->frame_count; j++) {
            const Frame *frame = &location->frames[j];
            guint file = add_file(listing, file_name_of(frame));

            *next++ = (FrameNumbers){frame->function->index, add_line(listing, frame, file), file,
                                     instruction};
            add_inlined(json_array_get(listing->instructions, instruction), frame->function->index);
        }
    }
    return all;
}

CodeNumbers html_write_code(const Profile *profile, GHashTable *edited, FILE *stream)
{
    g_autoptr(GHashTable) file_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(WordSet) line_numbers = word_set_new();
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree guint *instruction_of = g_new0(guint, profile->locations->len);
    Listing listing = {profile,      edited,       json_array(),   json_array(), json_array(),
                       file_numbers, line_numbers, instruction_of, copies};

    add_instructions(&listing);

    FrameNumbers **frames = number_frames(&listing);
    html_write_member("functions", functions_of(profile), stream);
    html_write_member("files", listing.files, stream);
    html_write_member("lines", listing.lines, stream);
    html_write_member("instructions", listing.instructions, stream);
    html_write_member("context", json_integer(CONTEXT_LINES), stream);
    return (CodeNumbers){frames, profile->functions->len};
}
