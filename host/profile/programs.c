#include "profile/programs.h"

#include <errno.h>
#include <gelf.h>

#include "profile/filters.h"
#include "program/identity.h"
#include "support/command.h"
#include "support/installed.h"
#include "support/messages.h"

enum {
    PAGE_BYTES = 4096
};

typedef struct {
    Program *program;
    char *task; /* NULL for any */
    Address offset;
    bool has_offset;
} Placement;

struct Programs {
    GArray *placements; /* the main program's first; module i is that of placement i */
    Program *loader;    /* NULL until a capture needs it; its module is the last */
};

/* A negative offset wraps around. */
static bool parse_offset(const char *text, Address *offset)
{
    char *end;

    errno = 0;
    *offset = g_ascii_strtoull(text, &end, 0);
    return end != text && !*end && !errno;
}

static void fail_offset(const char *text)
{
    fail_usage("'%s' is not an offset; write FILE@0x400000 or FILE@-0xc0000000", text);
}

/* A file that exists is taken at its word, whatever signs are in its name. */
static Placement open_placement(const char *text, const char *task, bool force)
{
    g_autofree char *path = g_strdup(text);
    g_autoptr(GError) error = NULL;
    Placement placement = {.task = g_strdup(task)};
    char *at = strrchr(path, '@');

    if (at && !strchr(at, '/') && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (!parse_offset(at + 1, &placement.offset))
            fail_offset(at + 1);
        placement.has_offset = true;
        *at = '\0';
    }
    placement.program = program_open(path, &error);
    if (!placement.program)
        fail("%s", error->message);

    Address last = placement.program->architecture->last_address;
    if (placement.has_offset && placement.offset > last && -placement.offset > last)
        fail_offset(at + 1);
    placement.offset &= last;
    if (placement.program->symbols->len == 0 && !force)
        fail("%s: it is stripped, and has no symbols; give the file from before it was stripped, "
             "or the output of `nm -n` for that, or use --force for bare addresses",
             path);
    return placement;
}

static void clear_placement(gpointer data)
{
    Placement *placement = data;

    program_free(placement->program);
    g_free(placement->task);
}

Programs *programs_open(const char *main_program, const ProfileOptions *options)
{
    Programs *programs = g_new0(Programs, 1);
    Placement placement = open_placement(main_program, NULL, options->force);

    programs->placements = g_array_new(FALSE, FALSE, sizeof placement);
    g_array_set_clear_func(programs->placements, clear_placement);
    g_array_append_val(programs->placements, placement);
    for (char **text = options->programs; text && *text; text++) {
        const char *equals = g_file_test(*text, G_FILE_TEST_EXISTS) ? NULL : strchr(*text, '=');
        g_autofree char *task = equals ? g_strndup(*text, (gsize)(equals - *text)) : NULL;

        placement = open_placement(equals ? equals + 1 : *text, task, options->force);
        g_array_append_val(programs->placements, placement);
    }
    return programs;
}

void programs_free(Programs *programs)
{
    g_array_unref(programs->placements);
    g_clear_pointer(&programs->loader, program_free);
    g_free(programs);
}

bool programs_have_code_at(void *programs, Address address)
{
    const GArray *placements = ((const Programs *)programs)->placements;

    for (guint i = 0; i < placements->len; i++) {
        const Placement *placement = &g_array_index(placements, Placement, i);
        Address last = placement->program->architecture->last_address;
        const Section *section =
            program_section_at(placement->program, (address - placement->offset) & last);

        if (section && section->is_code && address <= last)
            return true;
    }
    return false;
}

/* How far from its link address the sampler ran; 0 if that is not known. */
static guint32 anchor_offset(const Program *program, const struct pcsamp_build *build)
{
    const Symbol *anchor = program_symbol_named(program, BUILD_ANCHOR);

    return anchor && build->anchor ? build->anchor - (guint32)anchor->address : 0;
}

static MemoryState memory_state(const Capture *capture)
{
    const struct pcsamp_run *run = &capture->run;

    if (!capture->build.anchor && !(run->flags & PCSAMP_RUN_PULLED))
        return MEMORY_AS_LOADED;
    return run->flags & PCSAMP_RUN_CLEAR_MEMORY ? MEMORY_CLEARED : MEMORY_ANY;
}

static BuildMatch match_placement(Placement *placement, const Capture *capture)
{
    const struct pcsamp_build *build = &capture->build;
    MemoryState memory = memory_state(capture);
    const Program *program = placement->program;
    guint32 moved_by = anchor_offset(program, build);
    BuildMatch match = program_match_build(program, moved_by, build, memory);

    /* Code that runs away from its link address may still describe itself by that address. */
    if (placement->has_offset)
        return match == BUILD_SAME
                   ? match
                   : program_match_build(program, (guint32)placement->offset, build, memory);
    /* A kernel whose bytes are the same at another address has only been moved. */
    if (match == BUILD_SAME)
        placement->offset = moved_by;
    return moved_by && match != BUILD_SAME ? BUILD_DIFFERENT : match;
}

static bool check_build(Placement *placement, const Capture *capture, Profile *profile,
                        GError **error)
{
    const char *path = placement->program->path;

    if (!capture->has_build) {
        if (!capture->is_histogram && capture->listener_data)
            profile_warn(profile, "the capture lacks the line that identifies its build, so "
                                  "nothing shows that the names are right");
        return true;
    }

    BuildMatch match = match_placement(placement, capture);
    guint32 moved_by = anchor_offset(placement->program, &capture->build);
    if (match == BUILD_UNKNOWN) {
        profile_warn(profile,
                     "%s has no code to compare with the capture's, so it could be of another "
                     "build",
                     path);
    } else if (match == BUILD_DOUBTFUL) {
        profile_warn(profile,
                     "some code of %s could not be checked against the capture: either it differs, "
                     "or a boot loader left data beside it",
                     path);
    } else if (match == BUILD_DIFFERENT && (profile->options->force || placement->offset)) {
        profile_warn(profile, "the capture is from another build of %s%s: the names may be wrong",
                     path, placement->offset ? ", or its code was relocated" : "");
    } else if (match == BUILD_DIFFERENT) {
        g_set_error(
            error, PCSAMP_ERROR, 0,
            "the capture is from another build than %s: their code differs; give the "
            "program that ran, or record again, or override this with --force%s",
            path,
            moved_by % PAGE_BYTES || !moved_by ? "" : "; if it was relocated, give PROGRAM@OFFSET");
        return false;
    }
    return true;
}

static void find_code_range(Module *module)
{
    const Program *program = module->program;
    const guint8 *file = g_bytes_get_data(program->contents, NULL);
    const Section *first = NULL;
    Address end = 0;

    for (guint i = 0; i < program->sections->len; i++) {
        const Section *section = &g_array_index(program->sections, Section, i);
        if (section->is_code && (!first || section->address < first->address))
            first = section;
        if (section->is_code)
            end = MAX(end, section->address + section->size);
    }
    if (!first)
        return;
    module->code_start = (first->address + module->offset) & program->architecture->last_address;
    module->code_end = module->code_start + (end - first->address);
    module->code_file_offset = first->bytes ? (guint64)(first->bytes - file) : 0;
}

static void add_module(Profile *profile, const Program *program, Address offset)
{
    g_autofree char *name = g_path_get_basename(program->path);
    Module module = {.index = profile->modules->len,
                     .path = profile_text(profile, program->path),
                     .name = profile_text(profile, name),
                     .offset = offset,
                     .file_bits = program->elf && gelf_getclass(program->elf) == ELFCLASS32
                                      ? 32
                                      : program->architecture->bits,
                     .has_lines = program->dwarf || program->stab_lines->len > 0,
                     .is_named_from_list = program->symbols_path != NULL,
                     .program = program};

    find_code_range(&module);
    if (!profile->architecture || program->architecture->bits > profile->architecture->bits)
        profile->architecture = program->architecture;
    g_ptr_array_add(profile->modules, g_memdup2(&module, sizeof module));
}

static void add_loader(Programs *programs, Profile *profile)
{
    g_autofree char *path = installed_path("loader.elf");
    g_autoptr(GError) error = NULL;

    if (!programs->loader)
        programs->loader = program_open(path, &error);
    if (programs->loader)
        add_module(profile, programs->loader, 0);
    else
        profile_warn(profile, "the loader's own code has no names: %s", error->message);
}

bool programs_add_modules(Programs *programs, const GPtrArray *captures, Profile *profile,
                          GError **error)
{
    Placement *placements = (Placement *)programs->placements->data;
    bool from_loader = false;

    for (guint i = 0; i < captures->len; i++) {
        const Capture *capture = captures->pdata[i];
        if (!check_build(&placements[0], capture, profile, error))
            return false;
        from_loader |= capture->run.flags & PCSAMP_RUN_FROM_LOADER;
    }
    for (guint i = 0; i < programs->placements->len; i++)
        add_module(profile, placements[i].program, placements[i].offset);
    if (from_loader)
        add_loader(programs, profile);
    return true;
}

GPtrArray *programs_to_search(const Programs *programs, const Profile *profile, const Label *task,
                              bool is_user)
{
    const Placement *placements = (const Placement *)programs->placements->data;
    gpointer *modules = profile->modules->pdata;
    guint count = programs->placements->len;
    GPtrArray *search = g_ptr_array_new();

    for (guint i = 1; i < count; i++)
        if (placements[i].task && label_is_named(task, placements[i].task, true))
            g_ptr_array_add(search, modules[i]);
    for (guint i = 1; i < count; i++)
        if (!placements[i].task)
            g_ptr_array_add(search, modules[i]);
    /* A user program can have addresses that the kernel has too. */
    g_ptr_array_insert(search, is_user ? -1 : 0, modules[0]);
    if (profile->modules->len > count)
        g_ptr_array_insert(search, 0, modules[count]);
    return search;
}

void programs_warn_of_unused(const Programs *programs, Profile *profile)
{
    for (guint i = 0; i < programs->placements->len; i++) {
        const Placement *placement = &g_array_index(programs->placements, Placement, i);
        bool is_used = !placement->task || label_is_named(NULL, placement->task, true);

        for (guint j = 0; j < profile->tasks->len && !is_used; j++)
            is_used = label_is_named(profile->tasks->pdata[j], placement->task, true);
        if (!is_used)
            profile_warn(profile, "%s was not used: no sample has task '%s'",
                         placement->program->path, placement->task);
    }
}
