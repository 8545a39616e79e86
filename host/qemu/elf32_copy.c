#include "qemu/elf32_copy.h"

#include <gelf.h>

#include "support/files.h"
#include "support/messages.h"
#include "support/workspace.h"

/* A boot loader knows physical addresses alone. */
static GArray *physical_segments(Elf *elf, const GElf_Ehdr *header, guint32 *entry)
{
    GArray *segments = g_array_new(FALSE, FALSE, sizeof(Elf32_Phdr));
    GElf_Phdr wide;

    *entry = (guint32)header->e_entry;
    for (int i = 0; i < header->e_phnum && gelf_getphdr(elf, i, &wide); i++) {
        Elf32_Phdr narrow = {PT_LOAD,
                             (guint32)wide.p_offset,
                             (guint32)wide.p_paddr,
                             (guint32)wide.p_paddr,
                             (guint32)wide.p_filesz,
                             (guint32)wide.p_memsz,
                             wide.p_flags,
                             1};

        if (wide.p_type != PT_LOAD)
            continue;
        if (wide.p_paddr + wide.p_memsz > G_MAXUINT32)
            fail("the kernel asks to be loaded at %#" G_GINT64_MODIFIER "x, which Multiboot cannot "
                 "reach; give its sections physical addresses with AT() in the linker script",
                 wide.p_paddr);
        if (header->e_entry - wide.p_vaddr < wide.p_memsz)
            *entry = (guint32)(header->e_entry - wide.p_vaddr + wide.p_paddr);
        g_array_append_val(segments, narrow);
    }
    return segments;
}

/* The narrow headers take the place of the wide ones, so all else stays where it is. */
static void narrow_headers(char *file, Elf *elf, const GElf_Ehdr *wide)
{
    Elf32_Ehdr narrow = {.e_type = ET_EXEC,
                         .e_machine = EM_386,
                         .e_version = EV_CURRENT,
                         .e_phoff = (guint32)wide->e_phoff,
                         .e_ehsize = sizeof narrow,
                         .e_phentsize = sizeof(Elf32_Phdr)};
    g_autoptr(GArray) segments = physical_segments(elf, wide, &narrow.e_entry);

    memcpy(narrow.e_ident, wide->e_ident, EI_NIDENT);
    narrow.e_ident[EI_CLASS] = ELFCLASS32;
    narrow.e_phnum = (guint16)segments->len;
    memcpy(file, &narrow, sizeof narrow);
    if (segments->len > 0)
        memcpy(file + wide->e_phoff, segments->data, segments->len * sizeof(Elf32_Phdr));
}

const char *elf32_copy_if_needed(const char *path)
{
    gsize size;
    g_autofree char *file = file_read(path, &size);
    GElf_Ehdr header;

    elf_version(EV_CURRENT);

    Elf *elf = elf_memory(file, size);
    if (gelf_getehdr(elf, &header) && header.e_machine == EM_X86_64) {
        narrow_headers(file, elf, &header);
        path = workspace_write("kernel32.elf", file, size);
    }
    elf_end(elf);
    return path;
}
