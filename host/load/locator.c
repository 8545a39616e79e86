#include "load/locator.h"

#include "format/capture.h"
#include "load/functions.h"
#include "names/source_frames.h"
#include "object/code_mode.h"
#include "profile/code.h"
#include "support/word_set.h"
#include "x86/patterns.h"

enum {
    NEIGHBOUR_BYTES = 16
};

typedef struct {
    Code code;
    const Function *function; /* a method's */
} KnownCode;

struct Locator {
    Profile *profile;
    bool functions_only;
    Functions *functions;
    WordSet *places;          /* numbered like the profile's locations */
    GHashTable *codes;        /* of KnownCode, by Symbol or Method */
    GHashTable *follows_call; /* by a byte in a program's file */
    GArray *source_frames;
    Location *draft;
    guint frame_room; /* in the draft */
};

Locator *locator_new(Profile *profile, bool functions_only)
{
    Locator *locator = g_new(Locator, 1);

    *locator = (Locator){profile,
                         functions_only,
                         functions_new(profile),
                         word_set_new(),
                         g_hash_table_new(NULL, NULL),
                         g_hash_table_new(NULL, NULL),
                         g_array_new(FALSE, FALSE, sizeof(SourceFrame)),
                         g_new(Location, 1),
                         0};
    return locator;
}

void locator_finish(Locator *locator)
{
    functions_finish(locator->functions);
    word_set_free(locator->places);
    g_hash_table_unref(locator->codes);
    g_hash_table_unref(locator->follows_call);
    g_array_unref(locator->source_frames);
    g_free(locator->draft);
    g_free(locator);
}

static void add_frame(Locator *locator, const Function *function, const char *file, guint line)
{
    if (locator->draft->frame_count == locator->frame_room)
        locator->draft =
            g_realloc(locator->draft, sizeof(Location) + ++locator->frame_room * sizeof(Frame));
    locator->draft->frames[locator->draft->frame_count++] =
        (Frame){function, profile_text(locator->profile, file), line};
}

static Function *add_marker_frame(Locator *locator, const char *name)
{
    Function *function = function_named(locator->functions, FUNCTION_MARKER, name, NULL);

    add_frame(locator, function, NULL, 0);
    return function;
}

typedef struct {
    const char *name, *why;
} Unknown;

static Unknown unknown_at(const Place *place, bool is_from_outside)
{
    switch (place->kind) {
    case PLACE_UNCERTAIN:
        return (Unknown){place->name,
                         "it is uncertain which code was at the address: an event was lost, or the "
                         "code changed without a call of PCsamp_code_load or PCsamp_remap_end"};
    case PLACE_SEVERAL_PROGRAMS:
        return (Unknown){place->name, "several programs have the same code there, and in all its "
                                      "callers; give --elf only those that ran"};
    case PLACE_BOOT_CODE:
        return (Unknown){place->name, "boot code with no symbols goes by the entry that was "
                                      "called; if it has a linked file, give that with --elf"};
    case PLACE_OTHER_CODE:
        return (Unknown){"[unknown: other code]",
                         "the code that ran differs from what the program has at that address; "
                         "give its file with --elf FILE, or the build that ran"};
    case PLACE_USER_SPACE:
        return (Unknown){
            USER_CODE_NAME,
            is_from_outside
                ? "the code is a user program's; give --elf its file, as it was when it ran, or "
                  "the folder of all"
                : "the address is in a user program; give its file with --elf TASK=FILE"};
    case PLACE_MODULE:
        if (place->section->is_code)
            return (Unknown){"[unknown: no symbol]",
                             "the address is in the program's code, but in a gap outside every "
                             "symbol; give it a label, or its symbol a size that covers it"};
        return (Unknown){"[unknown: in data]",
                         "the address is in the program's data; name generated code with "
                         "PCsamp_code_load, and copied code with PCsamp_remap_end"};
    default:
        return (Unknown){
            "[unknown: outside the program]",
            is_from_outside
                ? "the code is in none of the files: it is firmware, a loader, a module or "
                  "generated code; if it has a linked file, give that with --elf"
                : "the address is in no section of the program: it is firmware, generated "
                  "code (call PCsamp_code_load), another program (give --elf TASK=FILE), "
                  "or the program at another address (give PROGRAM@OFFSET)"};
    }
}

static void add_unknown_frame(Locator *locator, const Place *place)
{
    Unknown unknown = unknown_at(place, locator->profile->account.outside.is_used);

    Function *function =
        function_named(locator->functions, FUNCTION_UNKNOWN, unknown.name, unknown.why);

    function->is_user_code = place->kind == PLACE_USER_SPACE;
    if (place->kind == PLACE_BOOT_CODE) {
        g_autofree char *stage = g_strndup(place->name, strcspn(place->name, "]") + 1);

        function->stage = profile_text(locator->profile, stage);
    }
    add_frame(locator, function, NULL, 0);
}

static KnownCode *shared_code(Locator *locator, gconstpointer key, Code code)
{
    KnownCode *known = g_hash_table_lookup(locator->codes, key);

    if (!known) {
        known = profile_copy(locator->profile, &(KnownCode){code, NULL}, sizeof *known);
        g_hash_table_insert(locator->codes, (gpointer)key, known);
    }
    return known;
}

static const Code *add_method_frame(Locator *locator, const Method *method, Address address)
{
    const MethodLine *line = method_line_at(method, (guint32)address);
    KnownCode *known = shared_code(
        locator, method, (Code){method->start, method->size, method->bytes, .origin = method});

    if (!known->function)
        known->function =
            function_named(locator->functions, FUNCTION_GENERATED, method->name, NULL);
    add_frame(locator, known->function, line ? line->file : NULL, line ? line->line : 0);
    return &known->code;
}

static const Code *add_symbol_frames(Locator *locator, const Place *place, const Symbol *symbol,
                                     Address address)
{
    GArray *frames = locator->source_frames;

    source_frames_at(place->module->symbolizer, symbol, address, frames);
    for (guint i = locator->profile->hides_inlining ? frames->len - 1 : 0; i < frames->len; i++) {
        const SourceFrame *frame = &g_array_index(frames, SourceFrame, i);
        const Function *function = function_of_source(locator->functions, place->module,
                                                      frame->function, i + 1 < frames->len);
        add_frame(locator, function, frame->position.file, frame->position.line);
    }
    return &shared_code(locator, symbol, code_of_symbol(place->module, symbol))->code;
}

/* The bytes from the start of the place's function up to `end`, in its file's terms; or NULL. */
static const guint8 *code_before(const Place *place, Address end, guint32 *size)
{
    if (place->kind == PLACE_METHOD) {
        *size = (guint32)(end - place->method->start);
        return place->method->bytes;
    }

    const Symbol *symbol =
        place->kind == PLACE_MODULE ? section_symbol_at(place->section, end - 1) : NULL;
    *size = symbol ? (guint32)(end - symbol->address) : 0;
    return symbol ? section_bytes(place->section, symbol->address, *size) : NULL;
}

static guint bits_of(const Place *place)
{
    return place->module ? program_code_bits(place->module->program, place->file_address)
                         : architecture_i386.bits;
}

/* A tick that wakes the CPU finds it just after the hlt, which may be another symbol's end. */
static bool is_idle(const Place *place)
{
    guint32 size;
    const guint8 *bytes =
        place->role == ROLE_TICK ? code_before(place, place->file_address, &size) : NULL;

    return place->role == ROLE_IDLE || (bytes && code_ends_with_halt(bytes, size, bits_of(place)));
}

/* An overlay that calls another leaves its return address in a window that now shows the other. */
static bool is_stale_caller(Locator *locator, const Place *place)
{
    if (place->kind != PLACE_MODULE ||
        (!place->section->is_overlay &&
         place->file_address == file_address_of(place->module, place->address)))
        return false;

    guint32 size;
    const guint8 *bytes = code_before(place, place->file_address + 1, &size);
    gpointer verdict;

    if (!bytes)
        return place->section->bytes != NULL;
    if (!g_hash_table_lookup_extended(locator->follows_call, bytes + size, NULL, &verdict)) {
        verdict = GINT_TO_POINTER(code_ends_with_call(bytes, size, bits_of(place)));
        g_hash_table_insert(locator->follows_call, (gpointer)(bytes + size), verdict);
    }
    return !verdict;
}

/* Once the place's source frames are known. */
static bool continues_function(const Locator *locator, const Place *place)
{
    const GArray *frames = locator->source_frames;

    return (frames->len == 1 || !locator->profile->hides_inlining) &&
           call_continues_function(place->module->symbolizer, place->section,
                                   place->file_address + 1, &g_array_index(frames, SourceFrame, 0));
}

static void add_location(Locator *locator, const Place *place)
{
    Location head = {locator->profile->locations->len,
                     place->address,
                     place->file_address,
                     place->module,
                     .idle = is_idle(place),
                     .in_unknown_program =
                         place->kind == PLACE_USER_SPACE || place->kind == PLACE_SEVERAL_PROGRAMS,
                     .far = place->far};
    Address address = place->file_address - head.idle;
    const Symbol *symbol =
        place->kind == PLACE_MODULE ? section_symbol_at(place->section, address) : NULL;

    locator->draft->frame_count = 0;
    if (head.idle)
        add_marker_frame(locator, "[idle]")->is_idle = true;
    if (symbol)
        head.code = add_symbol_frames(locator, place, symbol, address);
    else if (place->kind == PLACE_METHOD)
        head.code = add_method_frame(locator, place->method, address);
    else if (place->kind == PLACE_MARKER)
        add_marker_frame(locator, place->name);
    else
        add_unknown_frame(locator, place);
    head.continues_function = symbol && continues_function(locator, place);
    head.frame_count = locator->draft->frame_count;
    *locator->draft = head;
    g_ptr_array_add(locator->profile->locations,
                    profile_copy(locator->profile, locator->draft,
                                 sizeof head + head.frame_count * sizeof(Frame)));
}

/* Neighbouring addresses are looked up together, so they get neighbouring hashes. */
static guint32 hash_place(const Place *place)
{
    const guint64 neighbourhood[] = {(guintptr)place->section, place->address / NEIGHBOUR_BYTES};

    return hash_words(neighbourhood, sizeof neighbourhood) +
           (guint32)(place->address % NEIGHBOUR_BYTES);
}

const Location *locate_place(Locator *locator, const Place *place)
{
    guint index = word_set_add_hashed(locator->places, place, sizeof *place, hash_place(place));

    if (index == locator->profile->locations->len)
        add_location(locator, place);
    return locator->profile->locations->pdata[index];
}

const Location *locate_pc(Locator *locator, const AddressSpace *space, Address pc)
{
    Place place = find_place(locator->profile, space, pc);

    place.role = ROLE_TICK;
    if (place.kind == PLACE_METHOD && locator->functions_only && !is_idle(&place))
        place.address = place.file_address = place.method->start;
    return locate_place(locator, &place);
}

const Location *locate_caller(Locator *locator, const AddressSpace *space, Address return_address)
{
    /* A call can be its function's last instruction. */
    Address address = (return_address - 1) & locator->profile->architecture->last_address;
    Place place = find_place(locator->profile, space, address);

    if (space->map && is_stale_caller(locator, &place)) {
        AddressSpace earlier = *space;
        earlier.windows |= PCSAMP_WINDOWS_CHANGING;
        place = find_place(locator->profile, &earlier, address);
    }
    return locate_place(locator, &place);
}

const Location *locate_without_innermost(Locator *locator, const Location *location)
{
    /* Its key is no Place, and only keeps the numbers of places and locations in step. */
    guint index = word_set_add(locator->places, &location, sizeof location);
    GPtrArray *locations = locator->profile->locations;

    if (index == locations->len) {
        Location *shorter = profile_copy(locator->profile, location,
                                         sizeof *location + location->frame_count * sizeof(Frame));
        shorter->index = index;
        shorter->continues_function = false;
        memmove(shorter->frames, shorter->frames + 1, --shorter->frame_count * sizeof(Frame));
        g_ptr_array_add(locations, shorter);
    }
    return locations->pdata[index];
}

const Location *locate_masked(Locator *locator, const Location *landing)
{
    const void *const key[] = {landing, landing}; /* unlike both a Place and the key above */
    guint index = word_set_add(locator->places, key, sizeof key);
    GPtrArray *locations = locator->profile->locations;

    if (index == locations->len) {
        Location *masked = profile_allocate(locator->profile, sizeof *masked + sizeof(Frame));

        *masked = (Location){index, landing->address, .frame_count = 1};
        masked->frames[0].function =
            function_masked_until(locator->functions, location_function(landing));
        g_ptr_array_add(locations, masked);
    }
    return locations->pdata[index];
}

const Location *locate_marker(Locator *locator, const char *name)
{
    const Place place = {PLACE_MARKER, .name = name};

    return locate_place(locator, &place);
}
