// The words, numbers and paths that commands are given.
#include "common/file_place.h"
#include "common/text.h"
#include "host/engine/commands/command.h"

char *console_path(const struct console *console, const char *path, GError **error)
{
    const char *directory = console->options.directory;
    g_autofree char *full = directory ? g_canonicalize_filename(path, directory) : g_strdup(path);
    // The standard streams carry the editor's messages, and a pipe would keep it waiting.
    g_autoptr(file_place) place =
        console->options.asynchronous ? file_place_find(full, NULL) : NULL;
    if (place && place->kind != FILE_PLACE_NEW && place->kind != FILE_PLACE_REGULAR)
        return error_null(error, "in an editor, %s must be a regular file", path);
    return g_steal_pointer(&full);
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

bool evaluate_word(struct console *console, const char *text, uint64_t *word_ret, GError **error)
{
    struct value_context *context = console_values(console, error);
    struct value *value = context ? value_evaluate(context, text, error) : NULL;
    // An aggregate stands for its address.
    return value && (value_to_word(value, word_ret, NULL) || value_address(value, word_ret) ||
                     value_to_word(value, word_ret, error));
}
