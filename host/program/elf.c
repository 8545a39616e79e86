/* Sections and symbols of an ELF file. */
#include <libelf.h>

#include "program/debug_info.h"
#include "program/formats.h"

#define NO_SECTION G_MAXUINT32

bool is_elf(const guint8 *bytes, gsize size)
{
    return memcmp(bytes, ELFMAG, MIN(size, SELFMAG)) == 0;
}

static bool check_header(const Program *program, GError **error)
{
    gsize size;
    const guint8 *bytes = g_bytes_get_data(program->contents, &size);
    Elf32_Ehdr header = {0};

    memcpy(&header, bytes, MIN(size, sizeof header));
    if (header.e_ident[EI_CLASS] == ELFCLASS64)
        return reject_program(program, error,
                              "it is a 64-bit ELF file, not an i386 program; build it with -m32");
    if (size < sizeof header ||
        header.e_shoff + (guint64)header.e_shnum * sizeof(Elf32_Shdr) > size)
        return reject_program(program, error, "it is cut off (truncated); copy or build it again");
    if (header.e_machine != EM_386 && header.e_machine != EM_IAMCU)
        return reject_program(program, error, "it is for another processor, not an i386 program");
    if (header.e_type == ET_REL)
        return reject_program(program, error, "it is an object file; give the linked program");
    return true;
}

static guint32 load_address_of(Elf *elf, const Elf32_Shdr *section)
{
    const Elf32_Phdr *segments = elf32_getphdr(elf);
    size_t count = 0;

    elf_getphdrnum(elf, &count);
    for (size_t i = 0; segments && i < count; i++) {
        guint32 offset = section->sh_offset - segments[i].p_offset;
        if (segments[i].p_type == PT_LOAD && offset < segments[i].p_filesz &&
            segments[i].p_vaddr + offset == section->sh_addr)
            return segments[i].p_paddr + offset;
    }
    return section->sh_addr;
}

static const guint8 *file_bytes(const Program *program, guint32 offset, guint32 size)
{
    return g_bytes_get_region(program->contents, 1, offset, size);
}

/* Returns its index in the program. */
static guint32 add_section(Program *program, const Elf32_Shdr *header)
{
    size_t names = 0;

    if (!(header->sh_flags & SHF_ALLOC) || header->sh_flags & SHF_TLS || header->sh_size == 0)
        return NO_SECTION;
    elf_getshdrstrndx(program->elf, &names);

    const char *name = elf_strptr(program->elf, names, header->sh_name);
    Section section = {.name = name ? name : "",
                       .address = header->sh_addr,
                       .size = header->sh_size,
                       .load_address = load_address_of(program->elf, header),
                       .is_code = header->sh_flags & SHF_EXECINSTR,
                       .is_writable = header->sh_flags & SHF_WRITE};
    if (header->sh_type != SHT_NOBITS)
        section.bytes = file_bytes(program, header->sh_offset, header->sh_size);
    g_array_append_val(program->sections, section);
    return program->sections->len - 1;
}

/* For a file without section headers. */
static void add_segments(Program *program)
{
    const Elf32_Phdr *segments = elf32_getphdr(program->elf);
    size_t count = 0;

    elf_getphdrnum(program->elf, &count);
    for (size_t i = 0; segments && i < count; i++) {
        const Elf32_Phdr *segment = &segments[i];
        Section section = {.name = "a segment",
                           .address = segment->p_vaddr,
                           .size = segment->p_filesz,
                           .load_address = segment->p_paddr,
                           .is_code = segment->p_flags & PF_X,
                           .is_writable = segment->p_flags & PF_W};
        if (segment->p_type != PT_LOAD)
            continue;
        /* Its code cannot be told from its data, so no byte of it is sure to stay as it is. */
        if (!section.is_writable)
            section.bytes = file_bytes(program, segment->p_offset, segment->p_filesz);
        g_array_append_val(program->sections, section);
    }
}

static void add_symbols(Program *program, Elf_Scn *table, const GArray *section_indexes)
{
    const Elf_Data *data = elf_getdata(table, NULL);
    size_t names = elf32_getshdr(table)->sh_link;
    const char *file = NULL;

    for (size_t i = 0; data && data->d_buf && i < data->d_size / sizeof(Elf32_Sym); i++) {
        const Elf32_Sym *entry = (const Elf32_Sym *)data->d_buf + i;
        guint type = ELF32_ST_TYPE(entry->st_info);
        Symbol symbol = {.name = elf_strptr(program->elf, names, entry->st_name),
                         .address = entry->st_value,
                         .size = entry->st_size,
                         .section = NO_SECTION,
                         .is_global = ELF32_ST_BIND(entry->st_info) != STB_LOCAL,
                         .is_label = entry->st_size == 0};

        if (type == STT_FILE)
            file = symbol.name && *symbol.name ? symbol.name : NULL;
        if (!symbol.name || type > STT_FUNC || entry->st_shndx == SHN_UNDEF)
            continue;
        if (entry->st_shndx < section_indexes->len)
            symbol.section = g_array_index(section_indexes, guint32, entry->st_shndx);
        symbol.file = symbol.is_global ? NULL : file;
        symbol.is_code =
            type == STT_FUNC || (type == STT_NOTYPE && symbol.section != NO_SECTION &&
                                 g_array_index(program->sections, Section, symbol.section).is_code);
        add_symbol(program, symbol, G_MAXSIZE);
    }
}

bool read_elf(Program *program, GError **error)
{
    g_autoptr(GArray) section_indexes = g_array_new(FALSE, FALSE, sizeof(guint32));
    Elf_Scn *symbol_table = NULL;
    size_t count = 0;

    if (!check_header(program, error))
        return false;
    elf_version(EV_CURRENT);
    program->elf = elf_memory((char *)g_bytes_get_data(program->contents, NULL),
                              g_bytes_get_size(program->contents));
    if (!elf32_getehdr(program->elf) || elf_getshdrnum(program->elf, &count) != 0)
        return reject_program(program, error, "it is a damaged ELF file: %s", elf_errmsg(-1));

    for (size_t i = 0; i < count; i++) {
        Elf_Scn *section = elf_getscn(program->elf, i);
        const Elf32_Shdr *header = elf32_getshdr(section);
        guint32 index = header ? add_section(program, header) : NO_SECTION;
        g_array_append_val(section_indexes, index);
        if (header && header->sh_type == SHT_SYMTAB)
            symbol_table = section;
    }
    if (count == 0)
        add_segments(program);
    if (symbol_table)
        add_symbols(program, symbol_table, section_indexes);
    program->dwarf = debug_info_new(program->elf);
    return true;
}
