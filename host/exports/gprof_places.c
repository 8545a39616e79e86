#include "exports/gprof_places.h"

#include "profile/code.h"

typedef struct {
    const Module *module;
    Address mask;        /* what the file keeps of an address */
    Address start, end;  /* of what gprof names */
    GHashTable *by_name; /* a symbol to its Code; or to NULL, if it has namesakes */
} Symbols;

/* gprof drops local symbols such as f.part.0, f.isra.0 and f.cold. */
static bool gprof_keeps(const Code *code)
{
    return code->is_global || !strpbrk(code->symbol, ".$") ||
           g_regex_match_simple("^[^.$]+(\\.((clone|constprop)\\.)?[0-9]+)*$", code->symbol, 0, 0);
}

/* For gprof each symbol reaches to the next. The last gets either nothing or all above it. */
static void add_symbol(Symbols *symbols, Code *code)
{
    g_hash_table_insert(symbols->by_name, (gpointer)code->symbol,
                        g_hash_table_contains(symbols->by_name, code->symbol) ? NULL : code);
    if (gprof_keeps(code)) {
        symbols->start = MIN(symbols->start, code->address & symbols->mask);
        symbols->end = MAX(symbols->end, code->address & symbols->mask);
    }
}

/* The highest whose end still fits an address. */
static Address last_bin(const Symbols *symbols)
{
    return symbols->mask - 3;
}

static Address nowhere(const Symbols *symbols)
{
    return symbols->start >= GPROF_BIN_BYTES ? 0 : last_bin(symbols);
}

static Address address_for_gprof(const Symbols *symbols, const Location *location)
{
    const Code *code = location->code;
    Address address = location->file_address;

    if (location->module != symbols->module || !code || code->is_overlay)
        return nowhere(symbols);
    if (!gprof_keeps(code)) {
        g_autofree char *name = g_strndup(code->symbol, strcspn(code->symbol, ".$"));
        const Code *original = g_hash_table_lookup(symbols->by_name, name);
        return original ? original->address & symbols->mask : nowhere(symbols);
    }
    /* A function that starts at an odd address takes the last byte of the one before. */
    if (address % GPROF_BIN_BYTES == 0 && address + 1 == code->address + code->size)
        address = MAX(address - 1, code->address);
    return MIN(address & symbols->mask, last_bin(symbols));
}

GprofPlace *gprof_places(const Profile *profile)
{
    const Module *module = profile->modules->pdata[0];
    g_autoptr(GArray) all = module_all_code(module);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    Address mask = G_MAXUINT64 >> (64 - module->file_bits);
    Symbols symbols = {module, mask, mask, 0, by_name};
    GprofPlace *places = g_new(GprofPlace, profile->locations->len);

    for (guint i = 0; i < all->len; i++)
        add_symbol(&symbols, &g_array_index(all, Code, i));
    for (guint i = 0; i < profile->locations->len; i++) {
        Address address = address_for_gprof(&symbols, profile->locations->pdata[i]);
        places[i] = (GprofPlace){address, address != nowhere(&symbols),
                                 symbols.start <= address && address < symbols.end};
    }
    return places;
}
