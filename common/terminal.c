#include "common/terminal.h"

#include <unistd.h>

#include "common/text.h"

bool terminal_takes_colour(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void terminal_paint(GString *out, bool is_wanted, enum colour colour, const char *text)
{
    static const char *const codes[] = {[COLOUR_FUNCTION] = "33",
                                        [COLOUR_FILE] = "32",
                                        [COLOUR_FAINT] = "2",
                                        [COLOUR_FAILURE] = "1;31"};
    bool paints = is_wanted && colour != COLOUR_PLAIN;
    if (paints)
        g_string_append_printf(out, "\033[%sm", codes[colour]);
    text_append_one_line(out, text, -1);
    if (paints)
        g_string_append(out, "\033[m");
}

char *terminal_vformat(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    GString *visible = g_string_new(NULL);
    text_append_visible(visible, text, -1);
    return g_string_free(visible, false);
}

void terminal_print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = terminal_vformat(format, arguments);
    va_end(arguments);
    fputs(text, stream);
}
