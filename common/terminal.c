#include "common/terminal.h"

#include <unistd.h>

#include "common/text.h"

bool terminal_takes_colour(void)
{
    const char *refusal = g_getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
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
