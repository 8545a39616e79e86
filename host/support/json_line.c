#include "support/json_line.h"

#include <jansson.h>
#include <stdbool.h>

static void append_string(GString *text, const json_t *string)
{
    g_string_append_len(text, json_string_value(string), (gssize)json_string_length(string));
}

static bool is_message_key(const char *key)
{
    static const char *const keys[] = {"log", "message", "msg", "line", "text", "output", NULL};
    g_autofree char *lower = g_ascii_strdown(key, -1);

    return g_strv_contains(keys, lower);
}

/* journald gives a message that has control characters as an array of bytes. */
static void append_message(GString *text, const json_t *message)
{
    if (json_is_string(message))
        append_string(text, message);
    for (size_t i = 0; i < json_array_size(message); i++)
        g_string_append_c(text, (char)json_integer_value(json_array_get(message, i)));
    g_string_append_c(text, '\n');
}

/* The record's message, or if it has none by a usual name, each of its strings as a line. */
static void append_record(GString *text, json_t *record)
{
    const char *key;
    json_t *value;

    json_object_foreach(record, key, value)
    {
        if (is_message_key(key) && (json_is_string(value) || json_is_array(value))) {
            append_message(text, value);
            return;
        }
    }
    json_object_foreach(record, key, value)
    {
        if (json_is_object(value))
            append_record(text, value);
        else if (json_is_string(value))
            append_message(text, value);
    }
}

/* asciinema's [time, "o", text], in which the text may stop in the middle of a line. */
static bool is_terminal_output(const json_t *event)
{
    return g_strcmp0(json_string_value(json_array_get(event, 1)), "o") == 0 &&
           json_is_string(json_array_get(event, 2));
}

static json_t *parse(const char *start, const char *end)
{
    return start ? json_loadb(start, (size_t)(end - start), JSON_ALLOW_NUL, NULL) : NULL;
}

GString *json_line_text(const char *line, gsize length)
{
    const char *end = line + length - (line[length - 1] == ',');
    const char *start = end - line < 2 ? NULL : end[-1] == '}' ? strchr(line, '{') : NULL;
    bool may_be_event = end - line > 2 && line[0] == '[' && end[-2] == '"' && end[-1] == ']';
    json_auto_t *json = parse(may_be_event ? line : start, end);
    GString *text = NULL;

    if (json_is_object(json)) {
        /* What stands before it is a prefix, or else a line that the program broke into. */
        text = g_string_append_c(g_string_new_len(line, start - line), '\n');
        append_record(text, json);
    } else if (is_terminal_output(json)) {
        text = g_string_new(NULL);
        append_string(text, json_array_get(json, 2));
    }
    return text;
}
