#include "record/backtrace.h"

#include <elfutils/libdwfl.h>

enum {
    THREAD = 1,
    LINE_BYTES = 1024,        /* read at a time; it divides a page */
    STACK_BYTES_MAX = 1 << 20 /* a wild pointer must not lead to a device's registers */
};

struct Backtracer {
    Gdb *gdb;
    const Program *program;
    Dwfl *dwfl;
    Dwarf_CFI *rules[2]; /* .eh_frame and .debug_frame; either may be NULL */

    /* The walk in progress. */
    const GuestCpu *cpu;
    CaptureSample *sample;
    guint depth;
    guint frames;
    bool next_is_guess;
    bool has_line;
    guint32 line_address;
    guint32 line[LINE_BYTES / 4];
};

static pid_t next_thread(G_GNUC_UNUSED Dwfl *dwfl, void *tracer, void **thread_context)
{
    bool is_first = !*thread_context;

    *thread_context = tracer;
    return is_first ? THREAD : 0;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
    const Backtracer *tracer = context;
    Dwarf_Word registers[REGISTER_COUNT];

    for (int i = 0; i < REGISTER_COUNT; i++)
        registers[i] = tracer->cpu->registers[i];
    return dwfl_thread_state_registers(thread, 0, REGISTER_COUNT, registers);
}

static bool read_stack(G_GNUC_UNUSED Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word,
                       void *context)
{
    Backtracer *tracer = context;
    guint32 linear = tracer->cpu->stack_base + (guint32)address, offset = linear % LINE_BYTES;
    guint32 physical;

    /* In an epilogue, a rule can name a slot that has just been popped. */
    if (linear % 4 ||
        (guint32)address + LINE_BYTES - tracer->cpu->registers[REGISTER_ESP] > STACK_BYTES_MAX)
        return false;
    if (!tracer->has_line || tracer->line_address != linear - offset) {
        tracer->line_address = linear - offset;
        tracer->has_line = guest_translate(tracer->gdb, tracer->cpu, linear - offset, &physical) &&
                           gdb_read(tracer->gdb, physical, tracer->line, LINE_BYTES);
    }
    *word = GUINT32_FROM_LE(tracer->line[offset / 4]);
    return tracer->has_line;
}

static bool has_rule(const Backtracer *tracer, guint32 address)
{
    for (gsize i = 0; i < G_N_ELEMENTS(tracer->rules); i++) {
        Dwarf_Frame *frame;

        if (tracer->rules[i] && dwarf_cfi_addrframe(tracer->rules[i], address, &frame) == 0) {
            free(frame);
            return true;
        }
    }
    return false;
}

/* We have no file for a user program, so there any address may be a caller. */
static bool can_be_caller(const Backtracer *tracer, guint32 address)
{
    const Section *section = program_section_at(tracer->program, address);

    return guest_is_in_user_mode(tracer->cpu) || (section && section->is_code);
}

static int take_frame(Dwfl_Frame *frame, void *context)
{
    Backtracer *tracer = context;
    CaptureSample *sample = tracer->sample;
    guint32 *flags = &sample->fields[PCSAMP_FIELD_FLAGS];
    Dwarf_Addr pc;

    if (!dwfl_frame_pc(frame, &pc, NULL))
        return DWARF_CB_ABORT;
    if (tracer->frames++ > 0) {
        if (!can_be_caller(tracer, (guint32)--pc))
            return DWARF_CB_ABORT;
        if (sample->depth == tracer->depth) {
            *flags |= PCSAMP_SAMPLE_CUT;
            return DWARF_CB_ABORT;
        }
        if (tracer->next_is_guess)
            *flags |= PCSAMP_SAMPLE_APPROXIMATE;
        sample->callers[sample->depth++] = (guint32)pc + 1;
    }
    tracer->next_is_guess = !has_rule(tracer, (guint32)pc);
    return DWARF_CB_OK;
}

void backtrace_cpu(Backtracer *tracer, const GuestCpu *cpu, guint depth, CaptureSample *sample)
{
    tracer->cpu = cpu;
    tracer->sample = sample;
    tracer->depth = MIN(depth, PCSAMP_DEPTH_MAX);
    tracer->frames = 0;
    tracer->has_line = false;
    dwfl_getthread_frames(tracer->dwfl, THREAD, take_frame, tracer);

    /* They were found innermost first. */
    for (guint i = 0; i < sample->depth / 2; i++) {
        guint32 inner = sample->callers[i];

        sample->callers[i] = sample->callers[sample->depth - 1 - i];
        sample->callers[sample->depth - 1 - i] = inner;
    }
}

/* libdw's own searches can go to the network. */
static int find_no_file(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **context,
                        G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                        G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                        G_GNUC_UNUSED GElf_Word crc, G_GNUC_UNUSED char **found)
{
    return -1;
}

Backtracer *backtracer_new(Gdb *gdb, const Program *program)
{
    static const Dwfl_Callbacks own_file_only = {.find_debuginfo = find_no_file};
    static const Dwfl_Thread_Callbacks guest = {.next_thread = next_thread,
                                                .memory_read = read_stack,
                                                .set_initial_registers = set_registers};
    Backtracer *tracer = g_new(Backtracer, 1);
    Dwarf_Addr bias;

    *tracer = (Backtracer){.gdb = gdb, .program = program, .dwfl = dwfl_begin(&own_file_only)};

    /* If this is no ELF file, every walk just finds nothing. */
    Dwfl_Module *module = dwfl_report_elf(tracer->dwfl, "kernel", program->path, -1, 0, true);
    dwfl_report_end(tracer->dwfl, NULL, NULL);
    dwfl_attach_state(tracer->dwfl, NULL, THREAD, &guest, tracer);
    tracer->rules[0] = dwfl_module_eh_cfi(module, &bias);
    tracer->rules[1] = dwfl_module_dwarf_cfi(module, &bias);
    return tracer;
}

void backtracer_free(Backtracer *tracer)
{
    dwfl_end(tracer->dwfl);
    g_free(tracer);
}
