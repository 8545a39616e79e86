#include "support/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/command.h"
#include "support/files.h"
#include "support/messages.h"
#include "support/signals.h"

typedef struct {
    dev_t device;
    ino_t inode;
    char *path;
} Input;

static GSList *inputs;
static Output *volatile unfinished;

static void remove_unfinished(void)
{
    for (const Output *output = unfinished; output; output = output->next_unfinished)
        unlink(output->temporary);
}

static void remove_when_ended_early(Output *output)
{
    output->next_unfinished = unfinished;
    unfinished = output;
    signals_clean_up_with(remove_unfinished);
}

void output_protect(const char *input)
{
    bool is_standard = g_str_equal(input, "-");
    struct stat status;

    if ((is_standard ? fstat(STDIN_FILENO, &status) : stat(input, &status)) == 0) {
        Input file = {status.st_dev, status.st_ino,
                      g_strdup(is_standard ? "(standard input)" : input)};
        inputs = g_slist_prepend(inputs, g_memdup2(&file, sizeof file));
    }
}

void output_protect_files_in(const char *option)
{
    g_auto(GStrv) parts = g_regex_split_simple("^-T|[,=:]", option, G_REGEX_RAW, 0);

    for (char **part = parts; *part; part++)
        output_protect(*part);
    output_protect(option);
}

/* Sources are read through the compiler and through debug information, so no list has them all. */
static bool is_source_name(const char *path)
{
    return g_regex_match_simple("\\.(c|cc|cpp|cxx|c\\+\\+|h|hh|hpp|s|sx|asm|inc|rs|ld|lds)$", path,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

void output_check(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    for (const GSList *item = inputs; item; item = item->next) {
        const Input *input = item->data;
        if (input->device == status.st_dev && input->inode == status.st_ino)
            fail_usage("the output would replace its own input %s; give it another name",
                       input->path);
    }
    if (is_source_name(path))
        fail_usage("the output would replace the source file %s; give it another name", path);
}

static void refuse_to_share(const char *path)
{
    g_autofree char *name = path_in_real_folder(path);

    for (const Output *other = unfinished; other; other = other->next_unfinished) {
        g_autofree char *other_name = path_in_real_folder(other->path);
        if (g_str_equal(name, other_name))
            fail_usage("two outputs would both be %s; give one another name", path);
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
        output_check(output->path);
        refuse_to_share(output->path);
        output->temporary = g_strconcat(output->path, ".XXXXXX", NULL);
        int descriptor = g_mkstemp_full(output->temporary, O_RDWR | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            remove_when_ended_early(output);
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
    if (written && output->path && output->temporary) {
        output_check(output->path); /* one that was read since output_open */
        written = rename(output->temporary, output->path) == 0;
    }
    if (!written)
        fail("cannot write %s: %s", output->path ? output->path : "standard output",
             g_strerror(errno));
    for (Output *volatile *link = &unfinished; *link; link = &(*link)->next_unfinished) {
        if (*link == output) {
            *link = output->next_unfinished;
            break;
        }
    }
    g_free(output->temporary);
    g_free(output->path);
    g_free(output);
}

bool output_has_colour(FILE *stream)
{
    const char *no_color = g_getenv("NO_COLOR");

    return isatty(fileno(stream)) && !(no_color && *no_color) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}
