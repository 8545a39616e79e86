#include "unwind/cfi.h"

#include <dwarf.h>

/* DWARF's numbers. */
enum {
    EAX = 0,
    ECX = 1,
    EDX = 2,
    ESP = 4,
    EBP = 5
};

Cfi *cfi_open(const Program *program)
{
    Cfi *cfi = g_new0(Cfi, 1);
    const Elf32_Ehdr *header = elf32_getehdr(program->elf);

    cfi->dwarf = dwarf_begin_elf(program->debug_elf, DWARF_C_READ, NULL);
    cfi->debug_frame = dwarf_getcfi(cfi->dwarf);
    cfi->eh_frame = dwarf_getcfi_elf(program->elf);
    cfi->entry = header ? header->e_entry : 0;
    return cfi;
}

void cfi_close(Cfi *cfi)
{
    dwarf_cfi_end(cfi->eh_frame);
    dwarf_end(cfi->dwarf);
    g_free(cfi);
}

static bool read_base(Dwarf_Word number, UnwindRule *rule)
{
    static const Dwarf_Word numbers[] = {[PCSAMP_BASE_ECX] = ECX,
                                         [PCSAMP_BASE_EDX] = EDX,
                                         [PCSAMP_BASE_EAX] = EAX,
                                         [PCSAMP_BASE_ESP] = ESP,
                                         [PCSAMP_BASE_EBP] = EBP};

    for (rule->base = 0; rule->base < G_N_ELEMENTS(numbers); rule->base++)
        if (numbers[rule->base] == number)
            return true;
    return false;
}

/* A register plus an offset, or the word there, as in a function that realigns its stack. */
static bool read_cfa(Dwarf_Frame *frame, UnwindRule *rule)
{
    Dwarf_Op *ops;
    size_t count;

    if (dwarf_frame_cfa(frame, &ops, &count) != 0 || count == 0 || count > 2 ||
        (count == 2 && ops[1].atom != DW_OP_deref))
        return false;
    if (count == 2)
        rule->flags |= PCSAMP_UNWIND_INDIRECT;
    if (ops[0].atom == DW_OP_bregx) {
        rule->offset = (gint32)ops[0].number2;
        return read_base(ops[0].number, rule);
    }
    rule->offset = (gint32)ops[0].number;
    return ops[0].atom >= DW_OP_breg0 && read_base(ops[0].atom - (Dwarf_Word)DW_OP_breg0, rule);
}

typedef enum {
    SAVED_UNDEFINED,
    SAVED_SAME,
    SAVED_SLOT,
    SAVED_IS_CFA,
    SAVED_AT_EBP,
    SAVED_OTHER
} Saved;

/* Where the caller's value of a register is. */
static Saved read_saved(Dwarf_Frame *frame, int number, short *slot)
{
    Dwarf_Op room[3], *ops;
    size_t count;

    *slot = PCSAMP_NO_SLOT;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return SAVED_OTHER;
    if (count == 0)
        return ops ? SAVED_UNDEFINED : SAVED_SAME;
    if (ops[0].atom != DW_OP_call_frame_cfa || count > 2)
        return SAVED_OTHER;

    Dwarf_Op last = count == 2 ? ops[1] : (Dwarf_Op){.atom = DW_OP_plus_uconst};
    gint32 offset = (gint32)last.number;
    if (last.atom == DW_OP_stack_value)
        return SAVED_IS_CFA;
    if (last.atom == DW_OP_breg0 + EBP && offset == 0)
        return SAVED_AT_EBP;
    if (last.atom != DW_OP_plus_uconst || offset <= PCSAMP_NO_SLOT || offset > G_MAXSHORT)
        return SAVED_OTHER;
    *slot = (short)offset;
    return SAVED_SLOT;
}

static SpanKind read_rule(Dwarf_Frame *frame, UnwindRule *result)
{
    UnwindRule rule = {.ecx_slot = PCSAMP_NO_SLOT};
    bool is_interrupt;
    Saved eip =
        read_saved(frame, dwarf_frame_info(frame, NULL, NULL, &is_interrupt), &rule.eip_slot);
    Saved ebp = read_saved(frame, EBP, &rule.ebp_slot);
    Saved esp = read_saved(frame, ESP, &rule.esp_slot);

    if (eip == SAVED_UNDEFINED)
        return SPAN_OUTERMOST;
    if (eip != SAVED_SLOT || ebp == SAVED_OTHER || ebp == SAVED_IS_CFA || esp == SAVED_OTHER ||
        esp == SAVED_AT_EBP || !read_cfa(frame, &rule))
        return SPAN_UNKNOWN;
    if (ebp == SAVED_AT_EBP)
        rule.flags |= PCSAMP_UNWIND_EBP_AT_EBP;
    if (is_interrupt) {
        rule.flags |= PCSAMP_UNWIND_INTERRUPT;
        read_saved(frame, ECX, &rule.ecx_slot);
    }
    *result = rule;
    return SPAN_RULE;
}

/* The entry point of a higher-half kernel may be a load address. */
bool cfi_is_in_entry_routine(const Cfi *cfi, const Section *section, guint32 address)
{
    const Symbol *symbol = section_symbol_at(section, address);

    return symbol && (symbol->address == cfi->entry ||
                      symbol->address - section->address == cfi->entry - section->load_address);
}

/* For the caller to free; NULL if there is none. */
static Dwarf_Frame *frame_at(const Cfi *cfi, Address address)
{
    Dwarf_Frame *frame;

    return dwarf_cfi_addrframe(cfi->debug_frame, address, &frame) == 0 ||
                   dwarf_cfi_addrframe(cfi->eh_frame, address, &frame) == 0
               ? frame
               : NULL;
}

bool cfi_covers(const Cfi *cfi, const Section *section, Address address)
{
    g_autofree Dwarf_Frame *frame = frame_at(cfi, address);

    return frame || cfi_is_in_entry_routine(cfi, section, (guint32)address);
}

Address cfi_read_span(const Cfi *cfi, const Section *section, Span *span)
{
    g_autofree Dwarf_Frame *frame = frame_at(cfi, span->start);
    Dwarf_Addr end = 0;

    if (frame) {
        dwarf_frame_info(frame, NULL, &end, NULL);
        span->kind = read_rule(frame, &span->rule);
    } else if (cfi_is_in_entry_routine(cfi, section, span->start)) {
        span->kind = SPAN_OUTERMOST;
    }
    return MAX(end, (guint64)span->start + 1);
}
