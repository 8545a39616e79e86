/* OProfile's interface for JIT agents, on top of PCsamp_code_load. Valid as C89 and as C++.
 * The calls that take a handle return 0, or -1 for a bad argument or a full table. There is no
 * errno. */
#ifndef PCSAMP_OPAGENT_H
#define PCSAMP_OPAGENT_H

#include <stddef.h>
#include <stdint.h>

#include "pcsampler.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef void *op_agent_t;

/* The line holds from this address up to the next entry's, or to the end of the code. */
struct debug_line_info {
    unsigned long vma;
    unsigned int lineno;
    char const *filename;
};

PCSAMP_CALL op_agent_t op_open_agent(void);
/* The code that was written keeps its names. */
PCSAMP_CALL int op_close_agent(op_agent_t hdl);

/* The code runs at vma. Its bytes are copied from `code`, which may be elsewhere, or null. */
PCSAMP_CALL int op_write_native_code(op_agent_t hdl, char const *symbol_name, uint64_t vma,
                                     void const *code, const unsigned int code_size);
/* For the latest load with that `code`, among the last 256. */
PCSAMP_CALL int op_write_debug_line_info(op_agent_t hdl, void const *code, size_t nr_entry,
                                         struct debug_line_info const *compile_map);
PCSAMP_CALL int op_unload_native_code(op_agent_t hdl, uint64_t vma);

PCSAMP_CALL int op_major_version(void);
PCSAMP_CALL int op_minor_version(void);

#ifdef __cplusplus
}
#endif

#endif
