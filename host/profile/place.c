#include "profile/place.h"

#include "profile/functions.h"

static Place place_in_section(const Module *module, const Section *section, guint32 address,
                              guint32 file_address)
{
    return (Place){PLACE_MODULE, false, address, file_address, module, {section}};
}

/* Code wins over data: one program's data can lie where another has code. */
static Place place_in_modules(const Circumstances *circumstances, guint32 address)
{
    bool is_user = circumstances->stack->fields[PCSAMP_FIELD_FLAGS] & PCSAMP_SAMPLE_USER;
    Place place = {is_user ? PLACE_USER_SPACE : PLACE_NOWHERE, .address = address,
                   .file_address = address};

    for (guint i = 0; i < circumstances->modules->len; i++) {
        const Module *module = circumstances->modules->pdata[i];
        const Section *section = program_section_at(module->program, address - module->offset);
        if (section && (section->is_code || place.kind != PLACE_MODULE))
            place = place_in_section(module, section, address, address - module->offset);
        if (section && section->is_code)
            break;
    }
    return place;
}

/* A source that is no load address is taken as an ordinary one, as a higher-half kernel has it. */
static Place place_of_source(const Circumstances *circumstances, guint32 address, guint32 source)
{
    for (guint i = 0; i < circumstances->modules->len; i++) {
        const Module *module = circumstances->modules->pdata[i];
        guint32 in_file = source - module->offset;
        const Section *section = program_section_loaded_at(module->program, in_file);
        if (section)
            return place_in_section(module, section, address,
                                    in_file - section->load_address + section->address);
    }

    Place place = place_in_modules(circumstances, source);
    place.address = address;
    return place;
}

static Place place_of_occupant(const Circumstances *circumstances, guint32 address,
                               const Occupant *occupant)
{
    switch (occupant->kind) {
    case OCCUPANT_PROGRAM:
        return place_in_modules(circumstances, address);
    case OCCUPANT_METHOD:
        return (Place){PLACE_METHOD, false, address, address, .method = occupant->method};
    case OCCUPANT_SOURCE:
        return place_of_source(circumstances, address, occupant->source);
    default:
        return (Place){PLACE_UNCERTAIN, false, address, address, .name = UNCERTAIN_NAME};
    }
}

static void add_name(GPtrArray *names, char *name)
{
    if (g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_free(name);
    else
        g_ptr_array_add(names, name);
}

static void add_symbol_name(GPtrArray *names, const Place *place, const Section *section)
{
    const Symbol *symbol = section_symbol_at(section, place->file_address);

    if (symbol)
        add_name(names, readable_name(place->module->program, symbol->name));
}

/* Without a remap to say which, an address in overlays could be any of them. */
static bool is_in_overlays(const Place *place, const Occupant *occupant)
{
    return occupant->kind == OCCUPANT_PROGRAM && place->kind == PLACE_MODULE &&
           place->section->is_overlay;
}

static void add_candidate_names(GPtrArray *names, const Place *place, const Occupant *occupant)
{
    if (is_in_overlays(place, occupant)) {
        const GArray *sections = place->module->program->sections;
        for (guint i = 0; i < sections->len; i++)
            add_symbol_name(names, place, &g_array_index(sections, Section, i));
    } else if (place->kind == PLACE_MODULE) {
        add_symbol_name(names, place, place->section);
    } else if (place->kind == PLACE_METHOD) {
        add_name(names, g_strdup(place->method->name));
    } else if (place->kind == PLACE_UNCERTAIN) {
        add_name(names, g_strdup(place->name));
    }
}

Place find_place(Profile *profile, const Circumstances *circumstances, guint32 address)
{
    const guint32 *fields = circumstances->stack->fields;
    CodeAnswer answer = {1, {{OCCUPANT_PROGRAM, 0, NULL}}};

    if (circumstances->map)
        answer = code_map_resolve(circumstances->map, address, fields[PCSAMP_FIELD_EPOCH],
                                  circumstances->windows);

    Place place = place_of_occupant(circumstances, address, &answer.candidates[0]);
    if (answer.count == 1 && !is_in_overlays(&place, &answer.candidates[0]))
        return place;

    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < answer.count; i++) {
        place = place_of_occupant(circumstances, address, &answer.candidates[i]);
        add_candidate_names(names, &place, &answer.candidates[i]);
    }
    g_ptr_array_add(names, NULL);

    g_autofree char *joined = g_strjoinv("+", (char **)names->pdata);
    return (Place){PLACE_UNCERTAIN, false, address, address,
                   .name = *joined ? profile_text(profile, joined) : UNCERTAIN_NAME};
}
