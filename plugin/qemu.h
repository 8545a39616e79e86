/* QEMU's plugin interface, from 7.2 to 11.1. Distributions ship no header for it. */
#ifndef PLUGIN_QEMU_H
#define PLUGIN_QEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORTED __attribute__((visibility("default")))
#define WEAK     __attribute__((weak))

typedef struct qemu_plugin_tb QemuBlock;
typedef struct qemu_plugin_insn QemuInstruction;

typedef struct {
    const char *target_name;
    int oldest_version, version;
    bool is_system;
    int cpus, most_cpus;
} QemuInfo;

enum {
    QEMU_NO_REGISTERS = 0,
    QEMU_ANY_ACCESS = 3 /* 7.2 confuses loads with stores if it is asked for only one kind */
};

enum {
    QEMU_HOST_CLOCK,
    QEMU_GUEST_CLOCK
};

typedef struct QemuNotifier {
    void (*notify)(struct QemuNotifier *notifier, void *data);
    struct QemuNotifier *next, **link_to_it;
} QemuNotifier;

typedef void QemuCallback(unsigned cpu, void *data);
typedef void QemuAccessCallback(unsigned cpu, uint32_t access, uint64_t address, void *data);

/* ---- What every version has ---- */

EXPORTED int qemu_plugin_install(uint64_t id, const QemuInfo *info, int argc, char **argv);

void qemu_plugin_register_vcpu_tb_exec_cb(QemuBlock *block, QemuCallback *callback, int flags,
                                          void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(QemuInstruction *instruction, QemuCallback *callback,
                                            int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(QemuInstruction *instruction, QemuAccessCallback *callback,
                                      int flags, int kinds, void *data);

size_t qemu_plugin_tb_n_insns(const QemuBlock *block);
QemuInstruction *qemu_plugin_tb_get_insn(const QemuBlock *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const QemuInstruction *instruction);
size_t qemu_plugin_insn_size(const QemuInstruction *instruction);
/* Where it lies in QEMU's own memory; NULL if it was fetched from a device. */
void *qemu_plugin_insn_haddr(const QemuInstruction *instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t access);

/* ---- What differs, or may be missing ---- */

typedef struct {
    void (*translate)(QemuBlock *block);
    void (*finish)(void);       /* or NULL */
    void (*trap)(unsigned cpu); /* or NULL */
} QemuEvents;

bool qemu_is_known(const QemuInfo *info);
void qemu_open(uint64_t id, const QemuInfo *info, QemuEvents events);

void qemu_copy_instruction(const QemuInstruction *instruction, uint8_t *bytes, size_t size);

/* Each CPU has a counter, to which an instruction can add just before it runs. */
extern uint64_t *qemu_counters[];
void qemu_count_before(QemuInstruction *instruction, unsigned amount);

typedef enum {
    REGISTER_SP,
    REGISTER_IP,
    REGISTER_FLAGS,
    REGISTER_CS,
    REGISTER_SS,
    REGISTER_CR0,
    REGISTER_CR2,
    REGISTER_CR3,
    REGISTER_CR4,
    REGISTER_EFER,
    REGISTER_AX,
    REGISTER_BX,
    /* The first three arguments of a function, on x86-64. */
    REGISTER_DI,
    REGISTER_SI,
    REGISTER_DX,
    REGISTER_COUNT
} Register;

bool qemu_has_registers(void);
/* The flags with which to register a callback that reads them. */
int qemu_register_flags(void);
/* Of the CPU that is calling, between blocks. 0 if there are none. */
uint64_t qemu_register(Register which);

/* As QEMU ends: whether a CPU's own thread has called for that; and has the calling thread read
 * another's registers and memory, if it can. */
bool qemu_is_in_cpu(void);
bool qemu_look_at(unsigned cpu);

bool qemu_has_memory(void);
/* At a linear address of the CPU that is calling. False if it is not mapped. */
bool qemu_read_memory(uint64_t address, void *bytes, size_t size);

bool qemu_read_physical(uint64_t address, void *bytes, size_t size);

/* In the callback of an access: where it went. False for a device. */
bool qemu_find_memory(uint32_t access, uint64_t address, uint64_t *physical);

/* As qemu_plugin_mem_is_store is in every version, but with no call. */
static inline bool qemu_is_store(uint32_t access)
{
    enum {
        ACCESS_WRITES = 2 << 16
    };

    return access & ACCESS_WRITES;
}

/* Whether QEMU calls `trap` for each delivery through the IDT. */
bool qemu_tells_of_traps(void);

bool qemu_has_clock(void);
bool qemu_counts_instructions(void);
/* If it does: in ns, for the moment. */
uint64_t qemu_instruction_time(void);
/* The guest's time in ns. Under -icount, QEMU aborts if a CPU's thread asks inside a block. */
uint64_t qemu_clock(void);

bool qemu_can_run_between_blocks(void);
/* Under -icount: once the running block is over, and before any CPU begins another. It is called
 * with QEMU's big lock, and may read the clock. */
void qemu_run_between_blocks(void (*work)(void));

/* Whether these two work, which they do only under -icount. */
bool qemu_can_stop_exactly(void);
/* Brings it up to the end of the calling CPU's block. */
void qemu_update_clock(void);
/* Between blocks: no CPU runs on if the guest has asked for that. */
void qemu_stop_if_switched_off(void);

bool qemu_can_end_turns(void);
/* The calling CPU yields to the next once its block is over. */
void qemu_end_turn(void);
/* To be called once, on the CPUs' thread. */
void qemu_keep_turns_whole(void);

/* Where several CPUs take turns on one thread, as under -icount, QEMU from 10.0 on tells a callback
 * which CPU translated the block, not which one runs it; and its inline counters crash. */
extern bool qemu_cpus_take_turns;
unsigned qemu_find_running_cpu(void);

static inline unsigned qemu_running_cpu(unsigned as_told)
{
    return __builtin_expect(qemu_cpus_take_turns, false) ? qemu_find_running_cpu() : as_told;
}

#endif
