#include "load/address_locator.h"

enum {
    KNOWN_CALLS = 1 << 16,
    CALL_BYTES = 4 /* few calls lie closer together */
};

/* A return address in an address space. Stacks repeat the same few, and each takes long to find. */
typedef struct {
    const GPtrArray *modules; /* which tell the task and the mode */
    guint32 epoch, windows, return_address;
    const Location *location;
} KnownCall;

struct AddressLocator {
    StackBuilder *builder;
    const Programs *programs;
    const CodeMap *map;
    GHashTable *searches[2];    /* for kernel and user mode: a task to the modules to search */
    const AddressKey *previous; /* the last that was located, or NULL */
    const Caller *previous_callers[PCSAMP_DEPTH_MAX]; /* its own, outermost first */
    KnownCall *known_calls;                           /* by a part of the address */
};

AddressLocator *address_locator_new(StackBuilder *builder, const Programs *programs,
                                    const CodeMap *map)
{
    AddressLocator *locator = g_new(AddressLocator, 1);

    *locator = (AddressLocator){builder, programs, .map = map,
                                .known_calls = g_new0(KnownCall, KNOWN_CALLS)};
    for (gsize i = 0; i < G_N_ELEMENTS(locator->searches); i++)
        locator->searches[i] =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    return locator;
}

void address_locator_free(AddressLocator *locator)
{
    for (gsize i = 0; i < G_N_ELEMENTS(locator->searches); i++)
        g_hash_table_unref(locator->searches[i]);
    g_free(locator->known_calls);
    g_free(locator);
}

static const GPtrArray *modules_to_search(AddressLocator *locator, const Label *task, bool is_user)
{
    GPtrArray *modules = g_hash_table_lookup(locator->searches[is_user], task);

    if (!modules) {
        modules = programs_to_search(locator->programs, task, is_user);
        g_hash_table_insert(locator->searches[is_user], (gpointer)task, modules);
    }
    return modules;
}

/* A capture of the clock gdb-stub may be of x86-64. */
static Address widen(const AddressLocator *locator, guint32 address)
{
    return address_from_32_bits(locator->builder->profile->architecture, address);
}

static const Location *locate_call(AddressLocator *locator, const AddressSpace *space,
                                   guint32 return_address)
{
    KnownCall *known = &locator->known_calls[return_address / CALL_BYTES % KNOWN_CALLS];

    if (known->return_address != return_address || known->modules != space->modules ||
        known->epoch != space->epoch || known->windows != space->windows)
        *known = (KnownCall){
            space->modules, space->epoch, space->windows, return_address,
            locate_caller(locator->builder->locator, space, widen(locator, return_address))};
    return known->location;
}

/* How many of its outermost callers it has in common with the row before it. */
static guint shared_depth(const AddressKey *row, const AddressKey *previous)
{
    guint depth = 0;

    if (!previous || memcmp(previous->key.fields, row->key.fields, sizeof row->key.fields) != 0)
        return 0;
    while (depth < MIN(row->depth, previous->depth) &&
           row->callers[depth] == previous->callers[depth])
        depth++;
    return depth;
}

static const Caller *locate_callers(AddressLocator *locator, const AddressKey *row,
                                    const AddressSpace *space)
{
    StackBuilder *builder = locator->builder;
    const Location *locations[PCSAMP_DEPTH_MAX];
    guint shared = shared_depth(row, locator->previous);
    /* With no callers asked for, every stack is cut. */
    guint flaws = row->depth ? PCSAMP_SAMPLE_CORRUPT | PCSAMP_SAMPLE_CUT : PCSAMP_SAMPLE_CORRUPT;

    for (guint i = row->depth; i-- > shared;) {
        locations[i] = locate_call(locator, space, row->callers[i]);
        __builtin_prefetch(&locations[i]->continues_function); /* for add_caller */
    }

    const Caller *caller = shared ? locator->previous_callers[shared - 1]
                                  : add_root(builder, row->key.fields[PCSAMP_FIELD_FLAGS] & flaws);
    for (guint i = shared; i < row->depth; i++)
        caller = locator->previous_callers[i] = add_caller(builder, caller, locations[i]);
    locator->previous = row;
    return caller;
}

Portion locate_addresses(AddressLocator *locator, const AddressKey *row, const Label *task)
{
    const guint32 *fields = row->key.fields;
    bool is_user = fields[PCSAMP_FIELD_FLAGS] & PCSAMP_SAMPLE_USER;
    const AddressSpace space = {modules_to_search(locator, task, is_user), is_user, locator->map,
                                fields[PCSAMP_FIELD_EPOCH], fields[PCSAMP_FIELD_WINDOWS]};
    const Location *leaf = locate_pc(locator->builder->locator, &space, widen(locator, row->pc));

    return (Portion){locate_callers(locator, row, &space), leaf, .instructions = 1};
}
