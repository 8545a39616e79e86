#include "exports/html_json.h"

static int write_escaped(const char *text, size_t size, void *stream)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", stream);
        else
            fputc(text[i], stream);
    }
    return 0;
}

void html_write_member(const char *key, json_t *value, FILE *stream)
{
    fprintf(stream, "\"%s\":", key);
    json_dump_callback(value, write_escaped, stream, JSON_COMPACT | JSON_ENCODE_ANY);
    fputs(",\n", stream);
    json_decref(value);
}

NumberList numbers_begin(const char *key, FILE *stream)
{
    fprintf(stream, "\"%s\":[", key);
    return (NumberList){stream, ""};
}

void numbers_add(NumberList *list, guint64 number)
{
    fprintf(list->stream, "%s%" G_GUINT64_FORMAT, list->separator, number);
    list->separator = ",";
}

void numbers_end(const NumberList *list)
{
    fputs("],\n", list->stream);
}
