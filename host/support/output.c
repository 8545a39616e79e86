#include "support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/command.h"
#include "support/messages.h"

static char *volatile unfinished;

static void remove_unfinished(void)
{
    if (unfinished)
        unlink(unfinished);
}

static void remove_unfinished_and_die(int signal_number)
{
    remove_unfinished();
    raise(signal_number);
}

static void remove_when_ended_early(char *path)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction removal = {.sa_handler = remove_unfinished_and_die,
                                      .sa_flags = (int)SA_RESETHAND};

    unfinished = path;
    atexit(remove_unfinished);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction present;
        if (sigaction(endings[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(endings[i], &removal, NULL);
    }
}

Output *output_open(const char *path)
{
    Output *output = g_new0(Output, 1);
    struct stat status;

    if (!path || strcmp(path, "-") == 0) {
        output->stream = stdout;
        return output;
    }
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        output->path = g_strdup(path); /* a device or a pipe must not be replaced */
        output->stream = fopen(path, "we");
    } else {
        g_autofree char *link_target = realpath(path, NULL);
        output->path = g_strdup(link_target ? link_target : path);
        output->temporary = g_strconcat(output->path, ".XXXXXX", NULL);
        int descriptor = g_mkstemp_full(output->temporary, O_RDWR | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            remove_when_ended_early(output->temporary);
            output->stream = fdopen(descriptor, "w");
        }
    }
    if (!output->stream)
        fail("cannot write %s: %s; choose another place with -o", path, g_strerror(errno));
    return output;
}

void output_commit(Output *output)
{
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);

    if (written && output->path)
        written = fclose(output->stream) == 0;
    if (written && output->temporary)
        written = rename(output->temporary, output->path) == 0;
    if (!written)
        fail("cannot write %s: %s", output->path ? output->path : "standard output",
             g_strerror(errno));
    unfinished = NULL;
    g_free(output->temporary);
    g_free(output->path);
    g_free(output);
}

void output_protect_input(const char *path, const char *input)
{
    struct stat written, read;

    if (path && stat(path, &written) == 0 && S_ISREG(written.st_mode) && stat(input, &read) == 0 &&
        read.st_dev == written.st_dev && read.st_ino == written.st_ino)
        fail_usage("the output would replace its own input %s; give -o another name", input);
}

bool output_has_colour(FILE *stream)
{
    const char *no_color = g_getenv("NO_COLOR");

    return isatty(fileno(stream)) && !(no_color && *no_color) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
