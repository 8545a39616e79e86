/* Members of the JSON object in the HTML page. Each ends with a comma. */
#ifndef EXPORTS_HTML_JSON_H
#define EXPORTS_HTML_JSON_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

/* Frees the value. No text in it can close the <script> element that holds it. */
void html_write_member(const char *key, json_t *value, FILE *stream);

/* A list of numbers, of which there can be too many to hold as Jansson's values. */
typedef struct {
    FILE *stream;
    const char *separator;
} NumberList;

NumberList numbers_begin(const char *key, FILE *stream);
void numbers_add(NumberList *list, guint64 number);
void numbers_end(const NumberList *list);

#endif
