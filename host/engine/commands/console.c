// Runs command lines, and writes what the commands have to say.
#include "common/file.h"
#include "common/text.h"
#include "host/engine/commands/command.h"

enum { COMMAND_FILE_LIMIT = 16 << 20 };

static void display_clear(void *display)
{
    g_free(((struct display *)display)->argument);
}

struct console *console_create(struct session *session, const struct console_options *options)
{
    struct console *console = g_new(struct console, 1);
    *console = (struct console){.session = session,
                                .options = *options,
                                .selected = SIZE_MAX,
                                .displays = g_array_new(false, false, sizeof(struct display))};
    console->options.directory = g_strdup(options->directory);
    g_array_set_clear_func(console->displays, display_clear);
    return console;
}

void console_destroy(struct console *console)
{
    if (!console)
        return;
    g_array_unref(console->displays);
    g_free((char *)console->options.directory);
    g_free(console->last_place);
    g_free(console->repeat_line);
    g_free(console);
}

void console_select_frame(struct console *console, size_t frame)
{
    console->selected = frame;
}

const char *console_repeat_line(const struct console *console)
{
    return console->repeat_line;
}

bool console_is_done(const struct console *console)
{
    return console->is_done;
}

void console_paint(const struct console *console, GString *out, enum colour colour,
                   const char *text)
{
    static const char *const codes[] = {[COLOUR_FUNCTION] = "33",
                                        [COLOUR_FILE] = "32",
                                        [COLOUR_FAINT] = "2",
                                        [COLOUR_FAILURE] = "1;31"};
    bool paints = console->options.colour && colour != COLOUR_PLAIN;
    if (paints)
        g_string_append_printf(out, "\033[%sm", codes[colour]);
    text_append_one_line(out, text, -1);
    if (paints)
        g_string_append(out, "\033[m");
}

void console_write(const struct console *console, const GString *line)
{
    g_autofree char *ended = g_strconcat(line->str, "\n", NULL);
    console->options.write(console->options.user, false, ended);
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

char *console_path(const struct console *console, const char *path)
{
    const char *directory = console->options.directory;
    return directory ? g_canonicalize_filename(path, directory) : g_strdup(path);
}

bool parse_number(const char *text, const char *what, uint64_t *number_ret, GError **error)
{
    return !text[0] || text_parse_u64(text, number_ret) ||
           error_fail(error, "`%s` is not %s", text, what);
}

char *take_word(char **text)
{
    char *word = *text, *end = word + strcspn(word, " \t");
    *text = end + strspn(end, " \t");
    *end = '\0';
    return word;
}

// Runs a line that starts with a subcommand of `parent`, or with any command if that is NULL.
static bool run_line(struct console *console, const struct command *parent, char *line,
                     GError **error)
{
    size_t length = command_name_length(line);
    g_autofree char *word = g_strndup(line, length);
    const struct command *command = command_find(parent, word, error);
    if (!command)
        return false;
    char *argument = g_strchug(line + length);
    if (!command->run)
        return run_line(console, command, argument, error);
    if (!command->usage && argument[0])
        return error_fail(error, "%s takes no argument, but got `%s`", command->name, argument);
    if (command->usage && command->usage[0] != '[' && !argument[0])
        return error_fail(error, "usage: %s %s", command->name, command->usage);
    // `list` goes on from where it was, and steps keep their count.
    g_autofree char *again =
        g_strdup_printf("%s %s", command->name, command->takes == TAKES_OTHER ? argument : "");
    if (!command->run(console, command, argument, error))
        return false;
    g_free(console->repeat_line);
    console->repeat_line = command->repeats ? g_steal_pointer(&again) : NULL;
    return true;
}

bool console_execute(struct console *console, const char *line, GError **error)
{
    if (strlen(line) > CONSOLE_LINE_LIMIT)
        return error_fail(error, "a command can be at most %d bytes long", CONSOLE_LINE_LIMIT);
    g_autofree char *copy = g_strstrip(g_strdup(line + text_byte_order_mark(line, strlen(line))));
    if (!copy[0] || copy[0] == '#')
        return true;
    g_clear_pointer(&console->repeat_line, g_free);
    g_autofree char *given = g_strdup(copy);
    g_autoptr(GError) failure = NULL;
    if (run_line(console, NULL, copy, &failure))
        return true;
    const char *advice = find_advice(given);
    if (!advice && failure->domain == expression_error_domain()) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_autofree char *message = text_one_line(advice ?: failure->message);
    return error_fail(error, "%s", message);
}

bool console_execute_file(struct console *console, const char *path, GError **error)
{
    if (console->source_depth >= CONSOLE_SOURCE_DEPTH_LIMIT)
        return error_fail(error, "command files can nest at most %d deep",
                          CONSOLE_SOURCE_DEPTH_LIMIT);
    g_autofree char *full_path = console_path(console, path);
    size_t size;
    g_autofree char *text = file_read(full_path, COMMAND_FILE_LIMIT, &size, error);
    if (!text)
        return false;
    if (strlen(text) != size)
        return error_fail(error, "%s holds a NUL byte, so it is not UTF-8 text", path);
    bool succeeded = true;
    char *rest = text;
    console->source_depth++;
    for (unsigned number = 1; succeeded && rest && !console->is_done; number++) {
        bool is_crlf = strncmp(rest + strcspn(rest, "\r\n"), "\r\n", 2) == 0;
        char *line = strsep(&rest, is_crlf ? "\n" : "\r\n");
        succeeded =
            console_execute(console, line, error) || error_prefix(error, "%s:%u: ", path, number);
    }
    console->source_depth--;
    return succeeded;
}
