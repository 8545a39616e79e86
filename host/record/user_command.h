/* `record --with COMMAND`. The command finds pcsamp on its PATH under QEMU's names. That stand-in
 * does the recording, with the arguments that QEMU was to get, and hands the result back. */
#ifndef RECORD_USER_COMMAND_H
#define RECORD_USER_COMMAND_H

#include <limits.h>

typedef struct {
    int status;                                /* for pcsamp to exit with */
    int qemu_status;                           /* as waitpid gave it */
    char program[PATH_MAX], capture[PATH_MAX]; /* empty if there is no profile to show */
} Recording;

/* `words` are those of `pcsamp record`, from "record" on. Fails if no QEMU was started. */
Recording user_command_run(const char *command, char *const *words);

/* If this process was started as QEMU: gives it the command line of the `pcsamp record` that waits
 * for it, or becomes the real QEMU if there is nothing to record. */
void user_command_stand_in_for_qemu(int *argc, char ***argv);
/* Returns the status that QEMU exited with, which is what the command expects. */
int user_command_hand_back(const Recording *recording);

#endif
