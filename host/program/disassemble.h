/* i386 machine code as instructions. */
#ifndef PROGRAM_DISASSEMBLE_H
#define PROGRAM_DISASSEMBLE_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    guint32 address, size;
    char *text; /* in the GNU assembler's syntax */
    bool has_target;
    guint32 target; /* of a direct call or jump */
} Instruction;

/* An array of Instruction that covers every byte. */
GArray *disassemble(const guint8 *bytes, guint32 size, guint32 address);

/* Whether the last instruction of this code is a hlt: its byte is a common displacement too. */
bool ends_with_halt(const guint8 *bytes, guint32 size);
bool ends_with_call(const guint8 *bytes, guint32 size);

#endif
