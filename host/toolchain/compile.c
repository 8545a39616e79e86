#include "toolchain/compile.h"

#include "support/command.h"
#include "support/files.h"
#include "support/output.h"
#include "toolchain/toolchain.h"

static const char *const c_suffixes[] = {".c", ".i", ".s", ".S", ".sx", NULL};
static const char *const cxx_suffixes[] = {".cc", ".cpp", ".cxx", ".c++", ".C", ".ii", NULL};
static const char *const object_suffixes[] = {".o", ".opc", ".a", NULL};

static bool has_suffix(const char *path, const char *const *suffixes)
{
    const char *suffix = strrchr(path, '.');

    return suffix && g_strv_contains(suffixes, suffix);
}

bool gcc_takes_file(const char *path)
{
    return has_suffix(path, c_suffixes) || has_suffix(path, cxx_suffixes) ||
           has_suffix(path, object_suffixes);
}

bool gcc_option_takes_value(const char *option)
{
    static const char *const options[] = {"-o",          "-x",
                                          "-l",          "-L",
                                          "-I",          "-D",
                                          "-U",          "-T",
                                          "-B",          "-u",
                                          "-e",          "-z",
                                          "-MF",         "-MT",
                                          "-MQ",         "-include",
                                          "-imacros",    "-isystem",
                                          "-iquote",     "--param",
                                          "-idirafter",  "-isysroot",
                                          "-iprefix",    "-iwithprefix",
                                          "-Ttext",      "-Tdata",
                                          "-Tbss",       "-Xlinker",
                                          "-dumpbase",   "-dumpdir",
                                          "-wrapper",    "-aux-info",
                                          "-Xassembler", "-Xpreprocessor",
                                          NULL};

    return g_strv_contains(options, option);
}

bool gcc_input_is_option(const char *input)
{
    return input[0] == '-' && input[1] != '\0';
}

/* Such an option keeps its place among the inputs. The others go before the first. */
static bool governs_later_inputs(const char *option, const char *previous)
{
    return g_strcmp0(previous, "-Wl,-b") == 0 ||
           g_regex_match_simple("^-Wl,(--(no-)?whole-archive|--(start|end)-group|-[()]|"
                                "(-b|--format)([,=][^,]+)?)$",
                                option, G_REGEX_RAW, 0);
}

GccArguments *gcc_arguments_parse(int count, char *const *words)
{
    GccArguments *arguments = g_new(GccArguments, 1);
    const char *language = "none", *previous = NULL;

    *arguments = (GccArguments){words_new(), words_new(), words_new(), NULL, LIBC_UNCHOSEN};
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        const char *value = NULL;

        if (gcc_option_takes_value(word) || g_str_equal(word, "--libc")) {
            if (++i == count)
                fail_usage("%s needs a value", word);
            value = words[i];
        }
        if (value && g_str_equal(word, "-Xlinker") && !strchr(value, ',')) {
            g_autofree char *joined = g_strconcat("-Wl,", g_steal_pointer(&value), NULL);

            word = g_intern_string(joined);
        }
        if (g_str_has_prefix(word, "-o")) {
            g_free(arguments->output);
            arguments->output = g_strdup(value ? value : word + 2);
        } else if (g_str_equal(word, "--libc") || g_str_has_prefix(word, "--libc=")) {
            arguments->libc = libc_named(value ? value : strchr(word, '=') + 1);
        } else if (g_str_has_prefix(word, "-x")) {
            language = value ? value : word + 2;
        } else if (g_str_has_prefix(word, "-l")) {
            words_add_printf(arguments->inputs, "-l%s", value ? value : word + 2);
            words_add(arguments->languages, "none", NULL);
        } else if (!gcc_input_is_option(word) ||
                   (arguments->inputs->len && governs_later_inputs(word, previous))) {
            words_add(arguments->inputs, word, NULL);
            words_add(arguments->languages, gcc_input_is_option(word) ? "none" : language, NULL);
        } else {
            words_add(arguments->options, word, value, NULL);
        }
        previous = word;
    }
    return arguments;
}

void gcc_arguments_free(GccArguments *arguments)
{
    g_ptr_array_unref(arguments->options);
    g_ptr_array_unref(arguments->inputs);
    g_ptr_array_unref(arguments->languages);
    g_free(arguments->output);
    g_free(arguments);
}

bool gcc_arguments_make_objects(const GccArguments *arguments)
{
    static const char *const stops[] = {"-S", "-E", "-M", "-MM", "-fsyntax-only"};

    for (size_t i = 0; i < G_N_ELEMENTS(stops); i++)
        if (words_contain(arguments->options, stops[i]))
            return false;
    return true;
}

bool gcc_arguments_link(const GccArguments *arguments)
{
    return gcc_arguments_make_objects(arguments) && !words_contain(arguments->options, "-c") &&
           arguments->inputs->len > 0;
}

void gcc_arguments_protect_inputs(const GccArguments *arguments, const char *output)
{
    for (guint i = 0; i < arguments->inputs->len; i++)
        output_protect(arguments->inputs->pdata[i]);
    for (guint i = 0; i < arguments->options->len; i++)
        output_protect_files_in(arguments->options->pdata[i]);
    output_check(output);
}

bool gcc_arguments_is_source(const GccArguments *arguments, guint input)
{
    const char *path = arguments->inputs->pdata[input];

    return !g_str_equal(arguments->languages->pdata[input], "none") ||
           has_suffix(path, c_suffixes) || has_suffix(path, cxx_suffixes);
}

static bool shares_base_name(const GccArguments *arguments, guint input, const char *stem)
{
    for (guint i = 0; i < input; i++) {
        g_autofree char *other = g_path_get_basename(arguments->inputs->pdata[i]);
        if (g_str_has_prefix(other, stem) && other[strlen(stem)] == '.')
            return true;
    }
    return false;
}

/* Puts the .dwo where gcc would, as PROGRAM-SOURCE.dwo, and not in the workspace. */
static void keep_split_dwarf(Words *command, const GccArguments *arguments, guint input)
{
    g_autofree char *stem = path_stem(arguments->inputs->pdata[input]);

    if (!words_contain(arguments->options, "-gsplit-dwarf"))
        return;
    words_add(command, "-dumpdir", NULL);
    words_add_printf(command, "%s-", arguments->output ? arguments->output : "a");
    words_add(command, "-dumpbase", NULL);
    if (shares_base_name(arguments, input, stem))
        words_add_printf(command, "%s-%u", stem, input + 1);
    else
        words_add(command, stem, NULL);
}

/* Likewise the rule of -MD, which is for the program and not for an object. */
static void keep_dependencies(Words *command, const char *program, const Words *options)
{
    if (!program || !(words_contain(options, "-MD") || words_contain(options, "-MMD")))
        return;

    g_autofree char *folder = g_path_get_dirname(program), *stem = path_stem(program);
    g_autofree char *joined = g_strjoinv(" ", (char **)options->pdata);

    if (!strstr(joined, "-MF"))
        words_add_printf(command, "-MF%s/%s.d", folder, stem);
    if (!strstr(joined, "-MT") && !strstr(joined, "-MQ"))
        words_add(command, "-MQ", program, NULL);
}

/* One input to a run of gcc, since C and C++ take different flags. */
Words *gcc_command_for(const GccArguments *arguments, guint input, Libc libc)
{
    const char *path = arguments->inputs->pdata[input];
    const char *language = arguments->languages->pdata[input];
    bool is_cxx = g_str_equal(language, "none") ? has_suffix(path, cxx_suffixes)
                                                : g_str_has_prefix(language, "c++");
    Words *command =
        toolchain_compiler(is_cxx ? LANGUAGE_CXX : LANGUAGE_C, libc, arguments->options);

    words_add(command, "-x", language, path, NULL);
    if (gcc_arguments_link(arguments)) {
        keep_split_dwarf(command, arguments, input);
        keep_dependencies(command, arguments->output, arguments->options);
        words_add(command, "-c", NULL);
    }
    if (libc == LIBC_SAPC && (arguments->libc == LIBC_UNCHOSEN || !gcc_arguments_link(arguments)))
        words_add(command, "-Wa,--defsym," SAPC_OBJECT_MARK "=1", NULL);
    return command;
}
