// Writes what the commands have to say.
#include "common/text.h"
#include "host/engine/commands/command.h"

void console_paint(const struct console *console, GString *out, enum colour colour,
                   const char *text)
{
    terminal_paint(out, console->options.colour, colour, text);
}

void console_write(const struct console *console, const GString *line)
{
    g_autofree char *ended = g_strconcat(line->str, "\n", NULL);
    console->options.write(console->options.user, false, ended);
}

void console_write_lines(const struct console *console, const GString *lines)
{
    if (lines->len > 0)
        console->options.write(console->options.user, false, lines->str);
}

G_GNUC_PRINTF(3, 0)
static void write_formatted(const struct console *console, bool is_message, const char *format,
                            va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autoptr(GString) line = g_string_new(NULL);
    text_append_one_line(line, text, -1);
    console->options.write(console->options.user, is_message, g_string_append_c(line, '\n')->str);
}

void console_print(const struct console *console, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(console, false, format, arguments);
    va_end(arguments);
}

void console_note(const struct console *console, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(console, true, format, arguments);
    va_end(arguments);
}

void console_print_lines(const struct console *console, const char *indent, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        console_print(console, "%s%s", indent, *line);
}
