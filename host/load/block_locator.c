#include "load/block_locator.h"

#include "load/boot_code.h"
#include "names/symbol_index.h"
#include "object/symbol_names.h"
#include "support/word_set.h"

struct BlockLocator {
    StackBuilder *builder;
    const CodeMatch *match;
    const CodeMap *map;     /* or NULL */
    Owners *context_owners; /* by context: those that its own callers leave */
    bool *context_is_user;
    WordSet *requests;          /* a context, and what lies inside it */
    GPtrArray *callers;         /* for each of those */
    WordSet *function_lists;    /* a Code, and the functions of a location's frames */
    GPtrArray *first_locations; /* for each of those */
    GPtrArray *representatives; /* by location, or NULL */
};

static const Owner *owner_with_file(Owners owners, const ProgramFile *file)
{
    for (guint i = 0; i < owners.count; i++)
        if (owners.owners[i].file == file)
            return &owners.owners[i];
    return NULL;
}

/* If several programs hold the block, its caller decides which one ran. */
static Owners owners_under(BlockLocator *locator, const CaptureContext *context,
                           const CaptureBlock *block)
{
    Owners owners = code_match_owners(locator->match, block);

    if (owners.count <= 1 || !context)
        return owners;

    g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(Owner));
    for (guint i = 0; i < owners.count; i++)
        if (owner_with_file(locator->context_owners[context->index], owners.owners[i].file))
            g_array_append_val(left, owners.owners[i]);
    if (left->len == 0 || left->len == owners.count)
        return owners;
    return (Owners){profile_copy(locator->builder->profile, left->data, left->len * sizeof(Owner)),
                    left->len};
}

/* Without the rings, user code is what is not the main program's, and neither that nor a trap has
 * led to. */
static bool runs_as_user(const BlockLocator *locator, const CaptureContext *context,
                         const CaptureBlock *block)
{
    const Profile *profile = locator->builder->profile;
    Owners owners = code_match_owners(locator->match, block);

    if (block->is_user || profile->account.outside.knows_rings)
        return block->is_user;
    if (block->bits == 16 ||
        (owners.count && owners.owners->file->module == profile->modules->pdata[0]))
        return false;
    return !context || !context->block ||
           (!(context->flags & PCSAMP_CONTEXT_TRAP) && locator->context_is_user[context->index]);
}

/* For each symbol that the block runs through. */
static void note_mode(Profile *profile, const CaptureBlock *block, const Owner *owner)
{
    Address at = block->address;

    for (const Symbol *symbol;
         at - block->address < block->offsets[block->length] &&
         (symbol = section_symbol_at(owner->section, owner_address(owner, at)));) {
        SeenMode mode = {owner_address(owner, at), block_far_address(block, at), block->bits};
        GArray *modes = g_hash_table_lookup(profile->seen_modes, symbol);

        if (!modes)
            g_hash_table_insert(profile->seen_modes, (gpointer)symbol,
                                modes = g_array_new(FALSE, FALSE, sizeof mode));
        g_array_append_val(modes, mode);
        at += MAX(symbol->address + symbol->size - mode.address, 1);
    }
}

BlockLocator *block_locator_new(StackBuilder *builder, const CaptureOutside *outside,
                                const CodeMatch *match, const CodeMap *map)
{
    BlockLocator *locator = g_new(BlockLocator, 1);

    *locator = (BlockLocator){.builder = builder,
                              .match = match,
                              .map = map,
                              .context_owners = g_new0(Owners, outside->contexts->len),
                              .context_is_user = g_new0(bool, outside->contexts->len),
                              .requests = word_set_new(),
                              .callers = g_ptr_array_new(),
                              .function_lists = word_set_new(),
                              .first_locations = g_ptr_array_new(),
                              .representatives = g_ptr_array_new()};
    for (guint i = 0; i < outside->contexts->len; i++) {
        const CaptureContext *context = outside->contexts->pdata[i];
        if (!context->block)
            continue;
        locator->context_owners[i] = owners_under(locator, context->parent, context->block);
        locator->context_is_user[i] = runs_as_user(locator, context->parent, context->block);
    }
    for (guint i = 0; !builder->functions_only && i < outside->blocks->len; i++) {
        const CaptureBlock *block = outside->blocks->pdata[i];
        Owners owners = code_match_owners(match, block);

        for (guint j = 0; block->bits && j < owners.count; j++)
            note_mode(builder->profile, block, &owners.owners[j]);
    }
    return locator;
}

void block_locator_free(BlockLocator *locator)
{
    g_free(locator->context_owners);
    g_free(locator->context_is_user);
    word_set_free(locator->requests);
    g_ptr_array_unref(locator->callers);
    word_set_free(locator->function_lists);
    g_ptr_array_unref(locator->first_locations);
    g_ptr_array_unref(locator->representatives);
    g_free(locator);
}

/* "memcpy (cat or ls)": the first one's name for it, and the programs. */
static const char *name_among_several(Profile *profile, Owners owners, Address address)
{
    const Owner *first = owners.owners;
    const Symbol *symbol = section_symbol_at(first->section, owner_address(first, address));
    g_autofree char *function = symbol ? readable_name(first->file->program, symbol->name) : NULL;
    g_autoptr(GString) name = g_string_new(function ? function : "[unknown: no symbol]");

    for (guint i = 0; i < MIN(owners.count, 3); i++) {
        g_autofree char *file = g_path_get_basename(owners.owners[i].file->program->path);
        g_string_append_printf(name, "%s%s", i ? " or " : " (", file);
    }
    return profile_text(profile, g_string_append(name, owners.count > 3 ? " or ...)" : ")")->str);
}

static Place place_without_owner(const Profile *profile, bool is_user, Address address)
{
    const Module *module = profile->modules->pdata[0];
    Address in_file = file_address_of(module, address);
    const Section *section = is_user ? NULL : program_section_at(module->program, in_file);
    Place place = {is_user ? PLACE_USER_SPACE : PLACE_NOWHERE, .address = address, address};

    if (section && !section->is_code)
        return (Place){PLACE_MODULE, .address = address, in_file, module, {section}};
    place.kind = section ? PLACE_OTHER_CODE : place.kind;
    return place;
}

/* A caller stands at its instruction's last byte, and an idle CPU after that. */
static const Location *locate(BlockLocator *locator, const BlockInContext *in_context,
                              guint instruction, PlaceRole role)
{
    const CaptureBlock *block = in_context->block;
    Owners owners = in_context->owners;
    Profile *profile = locator->builder->profile;
    Address start = block_instruction_address(block, instruction);
    Address end = block_instruction_address(block, instruction + 1);
    Address address = role == ROLE_BUSY ? start : end - (role == ROLE_CALLER);
    const char *boot_name =
        owners.count ? NULL : boot_code_name(profile, in_context->context, block);
    Place place;

    if (block->load)
        place = find_place(
            profile,
            &(AddressSpace){profile->modules, block->is_user, locator->map, .epoch = block->load},
            address);
    else if (owners.count == 1)
        place = (Place){PLACE_MODULE,
                        .address = address,
                        owner_address(owners.owners, address),
                        program_file_module(owners.owners->file, profile),
                        {owners.owners->section}};
    else if (owners.count > 1)
        place = (Place){PLACE_SEVERAL_PROGRAMS, .address = address, address,
                        .name = name_among_several(profile, owners, start)};
    else if (boot_name)
        place = (Place){PLACE_BOOT_CODE, .address = address, address, .name = boot_name};
    else
        place = place_without_owner(profile, in_context->flags & PCSAMP_SAMPLE_USER, address);
    place.role = role;
    place.far = block_far_address(block, address);
    return locate_place(locator->builder->locator, &place);
}

const Location *locate_instruction(BlockLocator *locator, const BlockInContext *block,
                                   guint instruction, bool is_idle)
{
    return locate(locator, block, instruction, is_idle ? ROLE_IDLE : ROLE_BUSY);
}

static const Location *first_with_same_functions(BlockLocator *locator, const Location *location)
{
    g_autofree gconstpointer *key = g_new(gconstpointer, location->frame_count + 2);

    key[0] = location->code ? (gconstpointer)location->code : location->module;
    key[1] = GINT_TO_POINTER(location->continues_function);
    for (guint i = 0; i < location->frame_count; i++)
        key[i + 2] = location->frames[i].function;

    guint number =
        word_set_add(locator->function_lists, key, (location->frame_count + 2) * sizeof *key);
    if (number == locator->first_locations->len)
        g_ptr_array_add(locator->first_locations, (gpointer)location);
    return locator->first_locations->pdata[number];
}

const Location *representative_of(BlockLocator *locator, const Location *location)
{
    GPtrArray *known = locator->representatives;

    if (!locator->builder->functions_only)
        return location;
    if (location->index >= known->len)
        g_ptr_array_set_size(known, (gint)(2 * location->index + 1));
    if (!known->pdata[location->index])
        known->pdata[location->index] = (gpointer)first_with_same_functions(locator, location);
    return known->pdata[location->index];
}

static const ProgramFile *only_file(Owners owners)
{
    return owners.count == 1 ? owners.owners->file : NULL;
}

/* What lies directly inside a context. */
typedef struct {
    guint flaws;
    const ProgramFile *file;  /* NULL unless it is one program's */
    const Location *location; /* NULL for a gap */
} Inner;

static const Caller *locate_context(BlockLocator *locator, const CaptureContext *context,
                                    Inner inner);

static bool are_one_function(const Location *a, const Location *b)
{
    /* Programs that share a page may have been given one each. */
    return a && b && a->code &&
           (location_function(a) == location_function(b) ||
            b->address - (a->address - (a->file_address - a->code->address)) < a->code->size);
}

static bool is_thunk(const Location *location)
{
    return location->code && location->code->symbol && is_indirect_thunk(location->code->symbol);
}

/* Where the context's call, jump or trap led. NULL unless that has a name. */
static const Location *locate_callee(BlockLocator *locator, const CaptureContext *context,
                                     const ProgramFile *file)
{
    if (!context->callee)
        return NULL;

    BlockInContext callee = block_in_context(locator, context, context->callee);
    const Owner *chosen = owner_with_file(callee.owners, file);
    if (chosen)
        callee.owners = (Owners){chosen, 1};

    const Location *location = locate(locator, &callee, 0, ROLE_CALLER);
    while (location->frame_count > 1)
        location = locate_without_innermost(locator->builder->locator, location);
    return location->code ? location : NULL;
}

/* Such as a jump that has been undone by a jump back, or the steps inside a retpoline. */
static bool is_no_call(const CaptureContext *context, const Location *call, const Location *callee,
                       const Location *inner)
{
    if (context->flags & (PCSAMP_CONTEXT_TRAP | PCSAMP_CONTEXT_GAP))
        return false;
    if (context->flags & PCSAMP_CONTEXT_JUMP)
        return are_one_function(call, inner) || is_thunk(call);
    return callee && callee->code == call->code &&
           callee->file_address - callee->code->address >= context->callee->offsets[1];
}

static const Caller *locate_outer(BlockLocator *locator, const CaptureContext *context, Inner call)
{
    StackBuilder *builder = locator->builder;

    if (!(context->flags & PCSAMP_CONTEXT_GAP))
        return locate_context(locator, context->parent, call);
    call.location = NULL;
    return add_caller(builder, locate_context(locator, context->parent, call),
                      locate_marker(builder->locator, "[recursion]"));
}

static const Caller *add_context(BlockLocator *locator, const CaptureContext *context,
                                 Owners owners, Inner inner)
{
    const BlockInContext site = {context->parent, context->block, owners,
                                 locator->context_is_user[context->index] ? PCSAMP_SAMPLE_USER : 0};
    const Location *call = locate(locator, &site, context->instruction, ROLE_CALLER);
    const Location *callee = locate_callee(locator, context, inner.file);

    if (is_no_call(context, call, callee, inner.location))
        return locate_context(locator, context->parent, inner);

    const Caller *caller =
        add_caller(locator->builder,
                   locate_outer(locator, context, (Inner){inner.flaws, only_file(owners), call}),
                   representative_of(locator, call));
    /* The function that was called has gone on to another, by a jump that the recorder did not know
     * for a call. */
    if (callee && inner.location && !are_one_function(callee, inner.location) && !is_thunk(callee))
        caller = add_caller(locator->builder, caller, representative_of(locator, callee));
    return caller;
}

/* If two programs hold the same code, the code that it called decides which one ran. */
static const Caller *locate_context(BlockLocator *locator, const CaptureContext *context,
                                    Inner inner)
{
    if (!context || !context->block)
        return add_root(locator->builder, inner.flaws);

    Owners owners = locator->context_owners[context->index];
    const Owner *chosen = owner_with_file(owners, inner.file);
    if (chosen)
        owners = (Owners){chosen, 1};

    const guint64 request[] = {(guint64)inner.flaws << 32 | context->index, (guintptr)inner.file,
                               inner.location ? (guintptr)location_function(inner.location) : 0};
    guint number = word_set_add(locator->requests, request, sizeof request);
    if (number == locator->callers->len) {
        g_ptr_array_add(locator->callers, NULL);

        const Caller *caller = add_context(locator, context, owners, inner);
        locator->callers->pdata[number] = (gpointer)caller;
    }
    return locator->callers->pdata[number];
}

const Caller *locate_block_callers(BlockLocator *locator, const BlockInContext *block,
                                   const Location *leaf)
{
    /* With no callers asked for, every stack is cut. */
    guint flaws =
        locator->builder->profile->account.depth ? PCSAMP_SAMPLE_CUT | STACK_UNVOUCHED : 0;

    return locate_context(locator, block->context,
                          (Inner){block->flags & flaws, only_file(block->owners), leaf});
}

BlockInContext block_in_context(BlockLocator *locator, const CaptureContext *context,
                                const CaptureBlock *block)
{
    guint flags = context ? context->flags : 0;

    return (BlockInContext){
        context, block, owners_under(locator, context, block),
        (guint16)((runs_as_user(locator, context, block) ? PCSAMP_SAMPLE_USER : 0) |
                  (flags & PCSAMP_CONTEXT_CUT ? PCSAMP_SAMPLE_CUT : 0) |
                  (flags & PCSAMP_CONTEXT_UNKNOWN ? STACK_UNVOUCHED : 0) |
                  (flags & PCSAMP_CONTEXT_FOLDED ? STACK_FOLDED : 0) |
                  (flags & PCSAMP_CONTEXT_INTERRUPT ? STACK_IN_INTERRUPT : 0))};
}
