#include "capture/histogram_line.h"

#include "capture/log_text.h"

/* Any space may have been lost where a terminal wrapped the line. */
#define FIGURE    ": ?(\\d{1,10})"
#define LAST_WORD "(?! ?\\w)"
#define BLANKS    "[ \\t]*"

typedef struct {
    HistogramLineKind kind;
    const char *pattern; /* its groups are the numbers */
    guint bases[2];
    GRegex *compiled;
} Form;

static Form forms[] = {
    {HISTOGRAM_WARNING, "# warning: ", {0}, NULL},
    {HISTOGRAM_HEADING, "# ?pcsampler ?histogram" LAST_WORD, {0}, NULL},
    {HISTOGRAM_RATE, "# ?rate" FIGURE " ?Hz" LAST_WORD, {10}, NULL},
    {HISTOGRAM_TAKEN, "# ?taken" FIGURE LAST_WORD, {10}, NULL},
    {HISTOGRAM_KEPT, "# ?kept" FIGURE LAST_WORD, {10}, NULL},
    {HISTOGRAM_OVERWRITTEN, "# ?overwritten" FIGURE LAST_WORD, {10}, NULL},
    {HISTOGRAM_CLOCK, "# ?clock: ?(?=[a-z])", {0}, NULL},
    {HISTOGRAM_LATE, "# ?late" FIGURE " ?of ?(\\d{1,10})" LAST_WORD, {10, 10}, NULL},
    {HISTOGRAM_BUILD,
     "# ?build: ?pcsamp_tick=0x([0-9a-f]{8}) ?pcsamp_title=0x([0-9a-f]{8})" LAST_WORD,
     {16, 16},
     NULL},
    {HISTOGRAM_END, "# ?end" LAST_WORD, {0}, NULL},
    /* Last, and the last in its line, since a prefix can look like one. */
    {HISTOGRAM_PAIR,
     "(?i)(?<![\\w#]|# )0x([0-9a-f]{8})" BLANKS "(\\d{1,12})(?![\\w:.]|.*0x[0-9a-f]{8})",
     {16, 10},
     NULL},
};

enum {
    TAIL_MAX = 1024 /* of a longer line, only so much can be ours */
};

static HistogramLine take_apart(const char *line, const Form *form, const GMatchInfo *match)
{
    HistogramLine parsed = {.kind = form->kind};
    int start, end;

    for (int i = 0; i < (int)G_N_ELEMENTS(form->bases) && form->bases[i]; i++) {
        g_autofree char *digits = g_match_info_fetch(match, i + 1);
        parsed.numbers[i] = g_ascii_strtoull(digits, NULL, form->bases[i]);
    }
    g_match_info_fetch_pos(match, 0, &start, &end);
    parsed.text = line + end;
    parsed.surroundings = log_hash_surroundings(line, line + start, line + end);
    parsed.is_alone = !line[end] && log_is_timestamp(line, line + start);
    return parsed;
}

HistogramLine histogram_line_parse(const char *line)
{
    gsize length = strlen(line);

    line += length - MIN(length, TAIL_MAX);

    bool has_comment = strchr(line, '#'), has_address = strcasestr(line, "0x");
    for (Form *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
        g_autoptr(GMatchInfo) match = NULL;

        if ((form->kind == HISTOGRAM_PAIR ? has_address : has_comment) &&
            g_regex_match(log_pattern(&form->compiled, form->pattern), line, 0, &match))
            return take_apart(line, form, match);
    }
    return (HistogramLine){.kind = HISTOGRAM_OTHER};
}
