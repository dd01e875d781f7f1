// The command that keeps `step` out of code.
#include "host/engine/commands/command.h"
#include "host/engine/skip.h"

static const char *const kind_names[] = {[SKIP_FUNCTION] = "function",
                                         [SKIP_FILE] = "file",
                                         [SKIP_PACKAGE] = "dependency",
                                         [SKIP_FUNCTION_OR_PACKAGE] = "function or dependency"};

// gdb also has them as options, and takes any start of those.
static bool parse_kind(const char *word, enum skip_kind *kind_ret)
{
    for (enum skip_kind kind = SKIP_FUNCTION; kind <= SKIP_PACKAGE; kind++) {
        if (g_str_equal(word, kind_names[kind]) ||
            (word[0] == '-' && strlen(word) > 2 && g_str_has_prefix(kind_names[kind], word + 1))) {
            *kind_ret = kind;
            return true;
        }
    }
    *kind_ret = SKIP_PACKAGE;
    return g_str_equal(word, "package");
}

static const char *name_here(struct console *console, enum skip_kind kind, GError **error)
{
    const struct frame *frame = console_frame(console, NULL, error);
    if (!frame)
        return NULL;
    const char *name = kind == SKIP_FUNCTION              ? frame->function
                       : kind == SKIP_FILE && frame->file ? frame->file->short_path
                                                          : NULL;
    return name ?: error_null(error, "say which %s to skip", kind_names[kind]);
}

static bool delete_skip(struct console *console, const char *text, GError **error)
{
    uint64_t id = 0;
    return parse_number(text, "the number of a skip", &id, error) &&
           ((id <= UINT_MAX && (id > 0 || !text[0]) &&
             skip_delete(console->session, (unsigned)id)) ||
            error_fail(error, "there is no skip %s", text));
}

COMMAND(run_skip)
{
    struct session *session = console->session;
    g_autofree char *whole = g_strdup(argument);
    const char *word = take_word(&argument), *name = argument;
    if (g_str_equal(word, "delete"))
        return delete_skip(console, argument, error);
    enum skip_kind kind;
    if (!parse_kind(word, &kind)) {
        name = whole;
        kind = name[0] ? skip_guess_kind(session, name) : SKIP_FUNCTION;
    }
    if (!name[0] && !(name = name_here(console, kind, error)))
        return false;
    const struct skip *skip = skip_add(session, kind, name);
    console_print(console, "Skip %u: step passes over the %s %s.", skip->id, kind_names[kind],
                  name);
    if (!skip_is_known(session, kind, name))
        console_note(console, "note: no debug object so far has a %s of that name",
                     kind_names[kind]);
    return true;
}

COMMAND(info_skip)
{
    const struct skip *skip;
    for (size_t i = 0; (skip = skip_at(console->session, i)); i++)
        console_print(console, "%u: %s %s", skip->id, kind_names[skip->kind], skip->name);
    if (!skip_at(console->session, 0))
        console_print(console, "Nothing is skipped.");
    return true;
}
