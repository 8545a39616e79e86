#include "views/style.h"

#include <math.h>

#include "support/output.h"

const char *heat_colour(double percent)
{
    return percent >= 20 ? COLOUR_RED : percent >= 5 ? COLOUR_YELLOW : COLOUR_NONE;
}

void print_coloured(FILE *stream, const char *colour, const char *text)
{
    static FILE *asked_about;
    static bool has_colour;

    if (stream != asked_about)
        has_colour = output_has_colour(asked_about = stream);
    if (has_colour)
        fputs(colour, stream);
    fputs_unlocked(text, stream);
    if (has_colour && *colour)
        fputs("\033[0m", stream);
}

char *format_seconds(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    gsize unit = 0;

    if (seconds == 0)
        return g_strdup("0 s");
    for (; fabs(seconds) < 0.9995 && unit + 1 < G_N_ELEMENTS(units); unit++)
        seconds *= 1000;
    return g_strdup_printf("%.*f %s", (fabs(seconds) < 9.995) + (fabs(seconds) < 99.95), seconds,
                           units[unit]);
}

guint text_width(const char *text)
{
    guint width = 0;

    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character < 0x80)
            width++;
        else if (!g_unichar_iszerowidth(character))
            width += g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}
