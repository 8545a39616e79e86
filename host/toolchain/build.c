#include "toolchain/build.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/command.h"
#include "support/messages.h"
#include "toolchain/link.h"
#include "toolchain/toolchain.h"

#define HOW_TO_INSTALL "run `make setup` in pcsampler's source folder"

typedef struct {
    const char *program; /* NULL if it failed */
    guint steps;         /* how many inputs it got through */
    GString *messages;   /* NULL if they were shown at once */
} Attempt;

static Attempt attempt(const GccArguments *arguments, Libc libc, GString *messages)
{
    g_autoptr(Words) objects = words_new();
    Attempt result = {.messages = messages};

    for (; result.steps < arguments->inputs->len; result.steps++) {
        const char *object = gcc_arguments_is_source(arguments, result.steps)
                                 ? compile_to_object(arguments, result.steps, libc, messages)
                                 : arguments->inputs->pdata[result.steps];
        if (!object)
            return result;
        words_add(objects, object, NULL);
    }
    result.program = link_program(objects, arguments->options, libc, messages);
    return result;
}

static const char *conclude(Attempt result)
{
    if (result.messages)
        fputs(result.messages->str, stderr);
    if (!result.program)
        exit(EXIT_FAILURE);
    return result.program;
}

static void require_standard_libc(void)
{
    if (!standard_libc_is_installed())
        fail("the standard C library has not been built; " HOW_TO_INSTALL);
}

static void note_if_left_out(void)
{
    if (!standard_libc_is_installed())
        note("if this program needs the standard C library, which has not been "
             "built, " HOW_TO_INSTALL);
}

static bool can_read_twice(const GccArguments *arguments, guint input)
{
    return !gcc_arguments_is_source(arguments, input) ||
           g_file_test(arguments->inputs->pdata[input], G_FILE_TEST_IS_REGULAR);
}

void build_without_linking(const GccArguments *arguments)
{
    Libc libc = arguments->libc == LIBC_STANDARD ? LIBC_STANDARD : LIBC_SAPC;

    if (libc == LIBC_STANDARD)
        require_standard_libc();
    if (arguments->inputs->len == 0) {
        g_autoptr(Words) question = toolchain_compiler(LANGUAGE_C, libc, arguments->options);
        process_run(question);
    }
    if (arguments->output && arguments->inputs->len > 1)
        fail_usage("without linking, -o takes one input file");
    for (guint i = 0; i < arguments->inputs->len; i++) {
        if (compile_without_linking(arguments, i, libc))
            continue;
        if (libc == LIBC_SAPC && standard_libc_is_installed() && can_read_twice(arguments, i) &&
            !compile_would_succeed(arguments, i, LIBC_SAPC) &&
            compile_would_succeed(arguments, i, LIBC_STANDARD))
            note("%s needs the standard C library: give --libc=standard for every file of the "
                 "program",
                 (char *)arguments->inputs->pdata[i]);
        note_if_left_out();
        exit(EXIT_FAILURE);
    }
}

static guint count_of(const char *word, const char *text)
{
    guint count = 0;

    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

/* A header that is not found hides whatever errors follow. */
static guint count_errors(const Attempt *result)
{
    const char *text = result->messages->str;

    if (strstr(text, "fatal error:"))
        return G_MAXUINT;
    return count_of("error:", text) + count_of("undefined reference", text);
}

static bool came_closer(const Attempt *one, const Attempt *other)
{
    return one->steps != other->steps ? one->steps > other->steps
                                      : count_errors(one) < count_errors(other);
}

/* If neither will do, the errors shown are those of the library that the program was meant for. */
static const char *build_with_either(const GccArguments *arguments, const ObjectKinds *objects)
{
    g_autoptr(GString) sapc_messages = g_string_new(NULL), standard_messages = g_string_new(NULL);
    Attempt sapc = attempt(arguments, LIBC_SAPC, sapc_messages);

    if (sapc.program)
        return conclude(sapc);

    Attempt standard = attempt(arguments, LIBC_STANDARD, standard_messages);
    const char *old_object = objects->sapc ? objects->sapc : objects->other;
    if (standard.program && old_object) {
        fputs(sapc_messages->str, stderr);
        fail("this program needs the standard C library: compile %s and its other files with "
             "--libc=standard",
             old_object);
    }
    if (!standard.program && (old_object || !came_closer(&standard, &sapc)))
        return conclude(sapc);
    note("using the standard C library (--libc=standard): this does not build with the lab's");
    return conclude(standard);
}

static const char *build_standard(const GccArguments *arguments, const ObjectKinds *objects)
{
    require_standard_libc();
    if (has_own_layout(arguments->options))
        fail("a linker script that replaces ours does not go with --libc=standard; use INSERT");
    if (objects->sapc)
        fail("%s was compiled for the lab's C library, and this program has the standard one; "
             "compile it with --libc=standard",
             objects->sapc);
    if (objects->other)
        warn("%s was not compiled with --libc=standard, and this program has that library",
             objects->other);
    return conclude(attempt(arguments, LIBC_STANDARD, NULL));
}

const char *build_program(const GccArguments *arguments)
{
    g_auto(ObjectKinds) objects = object_kinds_find(arguments->inputs, arguments->options);
    bool may_try_both = arguments->libc == LIBC_UNCHOSEN && standard_libc_is_installed() &&
                        !has_own_layout(arguments->options);

    if (objects.standard && arguments->libc == LIBC_SAPC)
        fail("%s was compiled with --libc=standard, so it does not go with --libc=sapc",
             objects.standard);
    if (objects.standard || arguments->libc == LIBC_STANDARD)
        return build_standard(arguments, &objects);

    for (guint i = 0; i < arguments->inputs->len; i++)
        may_try_both &= can_read_twice(arguments, i);
    if (may_try_both)
        return build_with_either(arguments, &objects);

    Attempt sapc = attempt(arguments, LIBC_SAPC, NULL);
    if (!sapc.program && arguments->libc == LIBC_UNCHOSEN)
        note_if_left_out();
    return conclude(sapc);
}
