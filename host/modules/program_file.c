#include "modules/program_file.h"

#include <errno.h>
#include <gelf.h>
#include <stdio.h>

#include "object/open.h"
#include "support/command.h"
#include "support/installed.h"
#include "support/messages.h"
#include "support/order.h"

/* A negative offset wraps around. */
static Address parse_offset(const char *text, Address last_address)
{
    char *end;

    errno = 0;

    Address offset = g_ascii_strtoull(text, &end, 0);
    if (end == text || *end || errno || (offset > last_address && -offset > last_address))
        fail_usage("'%s' is not an offset; write FILE@0x400000 or FILE@-0xc0000000", text);
    return offset & last_address;
}

void program_file_free(gpointer data)
{
    ProgramFile *file = data;

    symbolizer_free(file->symbolizer);
    program_free(file->program);
    g_free(file->task);
    g_free(file);
}

static ProgramFile *keep_file(ProgramFile file)
{
    file.symbolizer = symbolizer_new(file.program);
    program_close_descriptor(file.program);
    return g_memdup2(&file, sizeof file);
}

/* If a file has that whole name, an @ in it is no offset. */
static ProgramFile *open_file(const char *text, const char *task, bool is_main, bool force)
{
    g_autofree char *path = g_strdup(text);
    ProgramFile file = {.task = g_strdup(task)};
    g_autoptr(GError) error = NULL;
    char *at = strrchr(path, '@');

    file.has_offset = at && !strchr(at, '/') && !g_file_test(path, G_FILE_TEST_EXISTS);
    if (file.has_offset)
        *at = '\0';
    file.program = is_main ? program_open(path, &error) : program_or_module_open(path, &error);
    if (!file.program)
        fail("%s", error->message);
    if (file.has_offset)
        file.offset = parse_offset(at + 1, file.program->architecture->last_address);
    if (file.program->symbols->len == 0 && !force && !g_str_equal(path, NO_PROGRAM)) {
        warnings_print(file.program->warnings);
        fail("%s: it is stripped, and has no symbols; give the file from before it was stripped, "
             "or the output of `nm -n` for that, or use --force for bare addresses",
             path);
    }
    return keep_file(file);
}

/* A build's folder also holds sources, objects and disk images, which are not worth reading. */
static bool is_worth_reading(const char *path)
{
    FILE *stream = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    Elf32_Ehdr header;
    bool is_linked = stream && fread(&header, sizeof header, 1, stream) == 1 &&
                     memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type != ET_REL;

    if (stream)
        fclose(stream);
    return is_linked || (stream && g_regex_match_simple("\\.(ko|mod|module|efi)$", path,
                                                        G_REGEX_RAW | G_REGEX_CASELESS, 0));
}

static bool is_copy(const GPtrArray *files, const Program *program)
{
    for (guint i = 0; i < files->len; i++)
        if (g_bytes_equal(((const ProgramFile *)files->pdata[i])->program->contents,
                          program->contents))
            return true;
    return false;
}

/* Returns how many programs it holds, with those of its own folders. */
static guint add_folder(GPtrArray *files, const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    guint count = 0;

    for (const char *name; folder && (name = g_dir_read_name(folder));)
        if (name[0] != '.')
            g_ptr_array_add(entries, g_build_filename(path, name, NULL));
    g_ptr_array_sort(entries, compare_strings);
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i];
        g_autoptr(Program) program =
            is_worth_reading(entry) ? program_or_module_open(entry, NULL) : NULL;

        if (g_file_test(entry, G_FILE_TEST_IS_DIR) && !g_file_test(entry, G_FILE_TEST_IS_SYMLINK))
            count += add_folder(files, entry);
        if (!program || program->symbols->len == 0)
            continue;
        count++;
        if (!is_copy(files, program)) {
            ProgramFile file = {g_steal_pointer(&program), .is_from_folder = true};
            g_ptr_array_add(files, keep_file(file));
        }
    }
    return count;
}

GPtrArray *program_files_open(const char *main_program, char *const *others, bool force)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(program_file_free);

    g_ptr_array_add(files, open_file(main_program, NULL, true, force));
    for (char *const *text = others; text && *text; text++) {
        const char *equals = g_file_test(*text, G_FILE_TEST_EXISTS) ? NULL : strchr(*text, '=');
        g_autofree char *task = equals ? g_strndup(*text, (gsize)(equals - *text)) : NULL;

        if (!g_file_test(*text, G_FILE_TEST_IS_DIR))
            g_ptr_array_add(files, open_file(equals ? equals + 1 : *text, task, false, force));
        else if (add_folder(files, *text) == 0)
            fail("%s: the folder holds no linked ELF program, module or .efi file with symbols",
                 *text);
    }
    return files;
}

void program_files_add_loader(GPtrArray *files)
{
    g_autofree char *path = installed_path("loader.elf");
    g_autoptr(Program) loader = program_open(path, NULL);

    if (loader && !is_copy(files, loader)) {
        ProgramFile file = {g_steal_pointer(&loader), .is_from_folder = true, .is_loader = true};
        g_ptr_array_add(files, keep_file(file));
    }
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

/* Names go into pages, so of an absolute path only as much is taken as the other lacks. */
static void tell_apart(Profile *profile, Module *module, const Module *other)
{
    const char *path = module->path, *slash = *path == '/' ? strrchr(path, '/') : NULL;

    while (slash && g_str_has_suffix(other->path, slash))
        slash = memrchr(path, '/', (gsize)(slash - path));
    if (strlen(slash ? slash + 1 : path) > strlen(module->name))
        module->name = profile_text(profile, slash ? slash + 1 : path);
}

/* Files of one name, in different folders, go by their paths. */
static void name_module(Profile *profile, Module *module)
{
    g_autofree char *name = g_path_get_basename(module->path);

    module->name = profile_text(profile, name);
    for (guint i = 0; i < profile->modules->len; i++) {
        Module *other = profile->modules->pdata[i];
        g_autofree char *other_name = g_path_get_basename(other->path);

        if (other->path != module->path && g_str_equal(name, other_name)) {
            tell_apart(profile, other, module);
            tell_apart(profile, module, other);
        }
    }
}

static Module *profile_add_module(Profile *profile, Symbolizer *symbolizer, Address offset)
{
    const Program *program = symbolizer->program;
    const Architecture *architecture = program->architecture;
    bool is_elf32 = program->elf && gelf_getclass(program->elf) == ELFCLASS32;
    const Excerpt *excerpt = symbolizer->excerpt;
    Module *module = g_new(Module, 1);

    *module = (Module){.index = profile->modules->len,
                       .path = profile_text(profile, program->path),
                       .offset = offset & architecture->last_address,
                       .file_bits = excerpt    ? excerpt->file_bits
                                    : is_elf32 ? 32
                                               : architecture->bits,
                       .has_lines = symbolizer->dwarf || program->stab_lines->len > 0 ||
                                    (excerpt && excerpt->has_lines),
                       .is_excerpt = excerpt != NULL,
                       .is_named_from_list = program->symbols_path != NULL,
                       .program = program,
                       .symbolizer = symbolizer};
    find_code_range(module);
    name_module(profile, module);
    g_ptr_array_add(profile->modules, module);
    if (!profile->architecture || architecture->bits > profile->architecture->bits)
        profile->architecture = architecture;
    return module;
}

Module *program_file_module(ProgramFile *file, Profile *profile)
{
    if (!file->module)
        file->module = profile_add_module(profile, file->symbolizer, file->offset);
    return file->module;
}
