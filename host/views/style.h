/* The colours and the number formats that text views share. */
#ifndef VIEWS_STYLE_H
#define VIEWS_STYLE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#define COLOUR_NONE   ""
#define COLOUR_BOLD   "\033[1m"
#define COLOUR_FAINT  "\033[2m"
#define COLOUR_RED    "\033[31m"
#define COLOUR_GREEN  "\033[32m"
#define COLOUR_YELLOW "\033[33m"

const char *heat_colour(double percent);
/* The colour is used only where output_has_colour allows it. */
void print_coloured(FILE *stream, const char *colour, const char *text);

/* In a unit that fits: "1.82 s", "340 us". For the caller to free. */
char *format_seconds(double seconds);
/* The columns of a terminal that UTF-8 text takes. */
guint text_width(const char *text);

#endif
