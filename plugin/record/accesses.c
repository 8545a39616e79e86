#include "plugin/record/accesses.h"

#include "plugin/code/paging.h"
#include "plugin/shared.h"

#define LOCAL_APIC_PAGE 0xfee00000U

enum {
    PAGE_BITS = 12,
    /* Tags have the bits above a page's number. */
    SIZE_SHIFT = 58,
    EPOCH_SHIFT = 40
};

void accesses_open(Accesses *accesses)
{
    memory_open(&accesses->memory, settings.cache_bytes);
    accesses_remap(accesses, true, true);
}

/* An access is filled in where it will lie, since a copy would stall the host. */
static Access *draft(Accesses *accesses, Access access)
{
    accesses->list[accesses->count] = access;
    return &accesses->list[accesses->count];
}

static void keep_draft(Accesses *accesses)
{
    if (accesses->list[accesses->count++].is_slow)
        accesses->listed |= LISTED_MISS;
}

static uint64_t *latest_line(Shortcuts *shortcuts, uint64_t address)
{
    return &shortcuts->latest_lines[address / LINE_BYTES % LINES_IN_PAGE];
}

static KnownPage *known_page(Shortcuts *shortcuts, uint64_t address)
{
    return &shortcuts->pages[(address >> PAGE_BITS) % PAGES_KNOWN];
}

static uint64_t tag_of(const Accesses *accesses, uint64_t address)
{
    return (address >> PAGE_BITS) + accesses->epoch;
}

static KnownPage look_up_page(const Accesses *accesses, uint64_t address)
{
    PageMapping page = paging_look_up(address);
    /* Tutor's large pages are its own affair: a host would give the program small ones. */
    uint64_t bits = settings.is_sapc ? PAGE_BITS : page.bits;

    return (KnownPage){tag_of(accesses, address), page.physical - address,
                       ((address >> bits) ^ bits << SIZE_SHIFT) +
                           (page.is_global ? accesses->global_epoch : accesses->tlb_epoch)};
}

static Access describe(unsigned instruction, uint32_t description, uint64_t address)
{
    return (Access){(uint32_t)address, (uint16_t)instruction,
                    .kind = qemu_is_store(description) ? ACCESS_STORE : ACCESS_LOAD};
}

bool accesses_add_quickly(Accesses *accesses, unsigned instruction, uint32_t description,
                          uint64_t address)
{
    if (*latest_line(&accesses->data, address) != address / LINE_BYTES)
        return false;
    if (G_UNLIKELY(accesses->listed & LISTED_HITS))
        accesses->list[accesses->count++] = describe(instruction, description, address);
    return true;
}

/* False for a device's page, which the access is then marked for. */
G_GNUC_NO_INLINE static bool learn_page(Accesses *accesses, Access *access, uint32_t description,
                                        uint64_t address)
{
    KnownPage page = look_up_page(accesses, address);
    uint64_t physical = address + page.offset;

    if (!qemu_find_memory(description, address, &physical)) {
        access->source =
            physical - LOCAL_APIC_PAGE < PCSAMP_PAGE_SIZE ? FROM_LOCAL_APIC : FROM_DEVICE;
        return false;
    }
    page.offset = physical - address;
    *known_page(&accesses->data, address) = page;
    return true;
}

void accesses_add(Accesses *accesses, const Block *block, unsigned instruction,
                  uint32_t description, uint64_t address)
{
    const KnownPage *page = known_page(&accesses->data, address);
    Access *access = draft(accesses, describe(instruction, description, address));

    if (page->tag == tag_of(accesses, address) ||
        learn_page(accesses, access, description, address)) {
        memory_access(&accesses->memory, access, page->in_tlb, address + page->offset,
                      block->address + instruction);
        *latest_line(&accesses->data, address) = address / LINE_BYTES;
    }
    if (access->is_slow || accesses->listed & LISTED_HITS)
        keep_draft(accesses);
}

const Access *accesses_end(Accesses *accesses)
{
    accesses->list[accesses->count] = (Access){.instruction = NO_INSTRUCTION};
    return accesses->list;
}

G_GNUC_NO_INLINE static void fetch_line(Accesses *accesses, uint64_t address)
{
    KnownPage *page = known_page(&accesses->code, address);
    Access *access = draft(accesses, (Access){(uint32_t)address, .kind = ACCESS_FETCH});

    if (page->tag != tag_of(accesses, address))
        *page = look_up_page(accesses, address);
    memory_access(&accesses->memory, access, page->in_tlb, address + page->offset, 0);
    accesses->fetches++;
    *latest_line(&accesses->code, address) = address / LINE_BYTES;
    if (access->is_slow)
        keep_draft(accesses);
}

void accesses_fetch(Accesses *accesses, const Block *block)
{
    uint64_t line = block->address / LINE_BYTES;

    accesses->count = 0;
    accesses->listed = LISTED_HITS;
    do {
        if (G_UNLIKELY(*latest_line(&accesses->code, line * LINE_BYTES) != line))
            fetch_line(accesses, line * LINE_BYTES);
    } while (line++ != (block->end - 1) / LINE_BYTES);
}

void accesses_remap(Accesses *accesses, bool flushes_tlb, bool flushes_global_pages)
{
    accesses->epoch += (uint64_t)1 << EPOCH_SHIFT;
    accesses->fetches++;
    if (flushes_tlb)
        accesses->tlb_epoch = accesses->epoch;
    if (flushes_global_pages)
        accesses->global_epoch = accesses->epoch;
    memset(accesses->data.latest_lines, 0xff, sizeof accesses->data.latest_lines);
    memset(accesses->code.latest_lines, 0xff, sizeof accesses->code.latest_lines);
}
