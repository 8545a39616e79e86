/* One ELF file for all generated code, with its symbols, bytes and lines, for objdump and gdb.
 * libelf writes only to files that can seek, so this lays the file out itself. */
#include <elf.h>

#include "exports/dwarf_lines.h"
#include "exports/export.h"
#include "exports/flat_symbols.h"
#include "support/messages.h"
#include "support/string_table.h"

/* The structs are written as they lie in memory. */
G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    SECTION_GAP = 4096, /* a gap this wide starts a new section */
    FILE_MAX = 1 << 30
};

/* These come first, so that the file's header and their links can name them in 16 bits. */
enum {
    SECTION_NAMES = 1,
    SECTION_SYMBOL_NAMES,
    SECTION_SYMBOLS,
    FIRST_TEXT_SECTION
};

typedef struct {
    GString *file;
    GArray *headers; /* of Elf32_Shdr */
    GString *section_names, *symbol_names;
    GString *symbols;
    GString *symbol_sections; /* for when those numbers outgrow a symbol's 16 bits */
    DebugSections debug;
} Image;

/* Returns where the zeros begin. */
static guint32 add_zeros(GString *bytes, gsize count)
{
    gsize offset = bytes->len;

    if (offset + count > FILE_MAX)
        fail("the generated code covers more than 1 GiB; export a perf-map instead");
    memset(g_string_set_size(bytes, offset + count)->str + offset, 0, count);
    return (guint32)offset;
}

static void add_symbol(Image *image, const GeneratedSymbol *flat, guint32 section)
{
    const Elf32_Word wide_section = section < SHN_LORESERVE ? 0 : section;
    const Elf32_Sym symbol = {.st_name = string_table_add(image->symbol_names, flat->name),
                              .st_value = flat->start,
                              .st_size = flat->size,
                              .st_info = ELF32_ST_INFO(STB_GLOBAL, STT_FUNC),
                              .st_shndx = wide_section ? SHN_XINDEX : (Elf32_Section)section};

    g_string_append_len(image->symbols, (const char *)&symbol, sizeof symbol);
    g_string_append_len(image->symbol_sections, (const char *)&wide_section, sizeof wide_section);
}

static void add_text_section(Image *image, const GeneratedSymbol *symbols, guint first, guint end)
{
    const GeneratedSymbol *last = &symbols[end - 1];
    const guint32 address = symbols[first].start;
    const gsize size = (gsize)last->start + last->size - address;
    g_autofree char *name = g_strdup_printf(".text.%u", first);
    const Elf32_Shdr header = {.sh_name = string_table_add(image->section_names, name),
                               .sh_type = SHT_PROGBITS,
                               .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                               .sh_addr = address,
                               .sh_offset = add_zeros(image->file, size),
                               .sh_size = (guint32)size,
                               .sh_addralign = 1};

    for (const GeneratedSymbol *symbol = symbols + first; symbol <= last; symbol++) {
        if (symbol->bytes)
            memcpy(image->file->str + header.sh_offset + (symbol->start - address), symbol->bytes,
                   symbol->size);
        add_symbol(image, symbol, image->headers->len);
    }
    g_array_append_val(image->headers, header);
    dwarf_add_unit(&image->debug, symbols + first, end - first);
}

static void add_text_sections(Image *image, const GArray *array)
{
    const GeneratedSymbol *symbols = (const GeneratedSymbol *)array->data;

    for (guint first = 0, end = 1; end <= array->len; end++) {
        const GeneratedSymbol *last = &symbols[end - 1];
        if (end == array->len || symbols[end].start - (last->start + last->size) >= SECTION_GAP) {
            add_text_section(image, symbols, first, end);
            first = end;
        }
    }
}

static void align_to_word(GString *file)
{
    add_zeros(file, -file->len % sizeof(Elf32_Word));
}

/* Fills in the header's name and place, and frees the contents. */
static void set_section(Image *image, guint index, const char *name, GString *contents,
                        Elf32_Shdr header)
{
    align_to_word(image->file);
    header.sh_name = string_table_add(image->section_names, name);
    header.sh_offset = (guint32)image->file->len;
    header.sh_size = (guint32)contents->len;
    header.sh_addralign = header.sh_entsize ? sizeof(Elf32_Word) : 1;
    g_string_append_len(image->file, contents->str, (gssize)contents->len);
    g_string_free(contents, TRUE);
    g_array_set_size(image->headers, MAX(image->headers->len, index + 1));
    g_array_index(image->headers, Elf32_Shdr, index) = header;
}

static void add_section_if(bool is_wanted, Image *image, const char *name, GString *contents,
                           Elf32_Shdr header)
{
    if (is_wanted)
        set_section(image, image->headers->len, name, contents, header);
    else
        g_string_free(contents, TRUE);
}

static void add_tables(Image *image)
{
    const Elf32_Shdr bytes = {.sh_type = SHT_PROGBITS}, names = {.sh_type = SHT_STRTAB};
    const Elf32_Shdr symbol_sections = {
        .sh_type = SHT_SYMTAB_SHNDX, .sh_link = SECTION_SYMBOLS, .sh_entsize = sizeof(Elf32_Word)};
    const Elf32_Shdr symbols = {.sh_type = SHT_SYMTAB,
                                .sh_link = SECTION_SYMBOL_NAMES,
                                .sh_info = 1, /* the first that is global */
                                .sh_entsize = sizeof(Elf32_Sym)};
    const bool has_lines = image->debug.line->len > 0;

    add_section_if(image->headers->len > SHN_LORESERVE, image, ".symtab_shndx",
                   image->symbol_sections, symbol_sections);
    add_section_if(has_lines, image, ".debug_abbrev", image->debug.abbrev, bytes);
    add_section_if(has_lines, image, ".debug_info", image->debug.info, bytes);
    add_section_if(has_lines, image, ".debug_line", image->debug.line, bytes);
    set_section(image, SECTION_SYMBOLS, ".symtab", image->symbols, symbols);
    set_section(image, SECTION_SYMBOL_NAMES, ".strtab", image->symbol_names, names);
    set_section(image, SECTION_NAMES, ".shstrtab", image->section_names, names);
}

static void add_headers(Image *image)
{
    const guint count = image->headers->len;

    align_to_word(image->file);
    const Elf32_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_EXEC,
        .e_machine = EM_386,
        .e_version = EV_CURRENT,
        .e_shoff = (guint32)image->file->len,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf32_Shdr),
        .e_shnum = count < SHN_LORESERVE ? (Elf32_Half)count : 0,
        .e_shstrndx = SECTION_NAMES};

    g_array_index(image->headers, Elf32_Shdr, 0).sh_size = header.e_shnum ? 0 : count;
    memcpy(image->file->str, &header, sizeof header);
    g_string_append_len(image->file, image->headers->data, (gssize)(count * sizeof(Elf32_Shdr)));
}

static GString *zeros(gsize count)
{
    GString *bytes = g_string_new(NULL);

    add_zeros(bytes, count);
    return bytes;
}

static void write_jit_elf(const Profile *profile, FILE *stream)
{
    g_autoptr(GArray) symbols = flat_symbols(profile);
    g_autoptr(GString) file = zeros(sizeof(Elf32_Ehdr));
    g_autoptr(GArray) headers = g_array_new(FALSE, TRUE, sizeof(Elf32_Shdr));
    /* Every table of an ELF file begins with an empty entry. */
    Image image = {.file = file,
                   .headers = g_array_set_size(headers, FIRST_TEXT_SECTION),
                   .section_names = zeros(1),
                   .symbol_names = zeros(1),
                   .symbols = zeros(sizeof(Elf32_Sym)),
                   .symbol_sections = zeros(sizeof(Elf32_Word)),
                   .debug = {zeros(0), zeros(0), zeros(0)}};

    add_text_sections(&image, symbols);
    add_tables(&image);
    add_headers(&image);
    fwrite(file->str, 1, file->len, stream);
}

REGISTER_EXPORT(.name = "jit-elf", .suffix = ".elf", .options = flat_symbol_options, .binary = true,
                .write = write_jit_elf)
