/* One HTML page that needs no other file: what is in page/, around the profile as JSON. */
#include "exports/export.h"
#include "exports/html_data.h"

/* Defines a string that holds the file. rules.mk rebuilds this object when one changes. */
#define EMBED(name, file)                                                                          \
    extern const char name[]; /* NOLINT(bugprone-macro-parentheses): a declarator */               \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"host/exports/page/" file "\"\n"            \
            ".byte 0\n.popsection")

EMBED(page_body, "page.html");
EMBED(page_style, "page.css");
EMBED(page_profile, "profile.js");
EMBED(page_look, "look.js");
EMBED(page_flame, "flame.js");
EMBED(page_timeline, "timeline.js");
EMBED(page_tables, "tables.js");
EMBED(page_main, "main.js");

static void write_html(const Profile *profile, FILE *stream)
{
    const char *const scripts[] = {page_profile,  page_look,   page_flame,
                                   page_timeline, page_tables, page_main};

    fprintf(stream,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
            "<title>pcsamp</title>\n<style>\n%s</style>\n%s"
            "<script id=\"profile\" type=\"application/json\">",
            page_style, page_body);
    html_write_data(profile, stream);
    fputs("</script>\n<script>\n\"use strict\";\n", stream);
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        fprintf(stream, "\n%s", scripts[i]);
    fputs("</script>\n</html>\n", stream);
}

REGISTER_EXPORT(.name = "html", .suffix = ".html", .needs_timeline = true, .write = write_html)
