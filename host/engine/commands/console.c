// Runs command lines.
#include "common/file.h"
#include "common/text.h"
#include "common/url.h"
#include "host/engine/commands/command.h"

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
    g_free(console->linked_path);
    g_free(console);
}

const char *console_repeat_line(const struct console *console)
{
    return console->repeat_line;
}

bool console_is_done(const struct console *console)
{
    return console->is_done;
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
    console->was_interrupted = false;
    bool succeeded = run_line(console, NULL, copy, &failure);
    console->was_interrupted |= session_take_interrupt(console->session);
    if (succeeded)
        return true;
    if (strstr(given, "://")) {
        g_autofree char *with_secrets = failure->message;
        failure->message = url_hide(with_secrets);
    }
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
    g_autofree char *full_path = console_path(console, path, error);
    size_t size;
    g_autofree char *text =
        full_path ? file_read(full_path, COMMAND_FILE_LIMIT, &size, error) : NULL;
    if (!text)
        return false;
    if (strlen(text) != size)
        return error_fail(error, "%s holds a NUL byte, so it is not UTF-8 text", path);
    bool succeeded = true;
    char *rest = text;
    console->source_depth++;
    console->was_interrupted = false;
    for (unsigned number = 1; succeeded && rest && !console->is_done; number++) {
        bool is_crlf = strncmp(rest + strcspn(rest, "\r\n"), "\r\n", 2) == 0;
        char *line = strsep(&rest, is_crlf ? "\n" : "\r\n");
        succeeded = (console_execute(console, line, error) &&
                     (!console->was_interrupted || error_fail(error, "interrupted"))) ||
                    error_prefix(error, "%s:%u: ", path, number);
    }
    console->source_depth--;
    return succeeded;
}
