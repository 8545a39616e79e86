#include "qemu/screen.h"

#include "support/workspace.h"

enum {
    SCREEN_ADDRESS = 0xb8000,
    COLUMNS = 80,
    ROWS = 25,
    CELL_BYTES = 2 /* a character and its colours */
};

static bool is_from_bios(const char *line)
{
    static const char *const openings[] = {"SeaBIOS (", "Booting from ", "iPXE ("};

    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) /* it may have been stopped in mid-line */
        if (strncmp(line, openings[i], MIN(strlen(line), strlen(openings[i]))) == 0)
            return true;
    return false;
}

char *screen_text(Monitor *monitor)
{
    const char *path = workspace_path("screen");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *cells = NULL;
    gsize size;

    g_free(monitor_ask(monitor, "pmemsave %d %d \"%s\"", SCREEN_ADDRESS,
                       ROWS * COLUMNS * CELL_BYTES, path));
    if (!g_file_get_contents(path, &cells, &size, NULL) || size != ROWS * COLUMNS * CELL_BYTES)
        return NULL;

    for (int row = 0; row < ROWS; row++) {
        char line[COLUMNS + 1] = "";

        for (int column = 0; column < COLUMNS; column++) {
            char character = cells[(row * COLUMNS + column) * CELL_BYTES];
            line[column] = g_ascii_isprint(character) ? character : ' ';
        }
        if (*g_strchomp(line) && !is_from_bios(line))
            g_string_append_printf(text, "%s  %s", text->len ? "\n" : "", line);
    }
    return text->len ? g_strdup(text->str) : NULL;
}
