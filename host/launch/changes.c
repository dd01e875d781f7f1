#include "host/launch/changes.h"

#include <string.h>

#define SPACES " \t\r\n"

struct changes *changes_create(struct arena *arena)
{
    struct changes *changes = ARENA_NEW(arena, struct changes, 1);
    changes->overrides = arena_pointer_array(arena);
    changes->configurables = arena_pointer_array(arena);
    changes->storage = arena_pointer_array(arena);
    return changes;
}

bool changes_set(struct changes *changes, const char *option, const char *value)
{
    if (g_str_equal(option, "override"))
        g_ptr_array_add(changes->overrides, (char *)value);
    else if (g_str_equal(option, "configurable"))
        g_ptr_array_add(changes->configurables, (char *)value);
    else if (g_str_equal(option, "storage"))
        g_ptr_array_add(changes->storage, (char *)value);
    else if (g_str_equal(option, "time"))
        changes->time = value;
    else if (g_str_equal(option, "height"))
        changes->height = value;
    else
        return false;
    return true;
}

bool changes_are_empty(const struct changes *changes)
{
    return !changes ||
           (changes->overrides->len + changes->configurables->len + changes->storage->len == 0 &&
            !changes->time && !changes->height);
}

struct call_request *call_request_create(struct arena *arena)
{
    struct call_request *call = ARENA_NEW(arena, struct call_request, 1);
    call->words = arena_pointer_array(arena);
    call->changes = changes_create(arena);
    return call;
}

bool call_request_set(struct call_request *call, const char *option, const char *value)
{
    if (g_str_equal(option, "from"))
        call->sender = value;
    else if (g_str_equal(option, "coins"))
        call->coins = value;
    else
        return changes_set(call->changes, option, value);
    return true;
}

// The first of `stops` that is outside brackets and quotes, or else the end of the text. NULL if
// a bracket or a quote stays open.
static const char *find_outside(const char *text, const char *stops)
{
    size_t depth = 0;
    for (char quote = 0; *text || depth > 0 || quote; text++) {
        if (!*text)
            return NULL;
        if (quote == '"' && *text == '\\' && text[1])
            text++;
        else if (quote && *text == quote)
            quote = '\0';
        else if (quote)
            continue;
        else if (depth == 0 && strchr(stops, *text))
            break;
        else if (*text == '"' || *text == '\'')
            quote = *text;
        else if (strchr("([{", *text))
            depth++;
        else if (depth > 0 && strchr(")]}", *text))
            depth--;
    }
    return text;
}

// The text up to one of `stops`, without the spaces around it. `*at` is left on the stop.
static char *take_until(const char **at, const char *stops, struct arena *arena, GError **error)
{
    const char *start = *at, *end = find_outside(start, stops);
    if (!end)
        return error_null(error, "a bracket or a quote is not closed in: %s", start);
    *at = end;
    return g_strstrip((char *)arena_copy(arena, start, (size_t)(end - start)));
}

static char *unquote(char *word, const char *quotes)
{
    size_t length = strlen(word);
    if (length < 2 || !strchr(quotes, word[0]) || word[length - 1] != word[0])
        return word;
    word[length - 1] = '\0';
    return word + 1;
}

// A struct's braces belong to the name before them.
static char *take_word(const char **at, struct arena *arena, GError **error)
{
    *at += strspn(*at, SPACES);
    char *word = take_until(at, SPACES ",", arena, error);
    const char *next = *at + strspn(*at, SPACES);
    if (word && *next == '{') {
        *at = next;
        const char *fields = take_until(at, SPACES ",", arena, error);
        word = fields ? arena_printf(arena, "%s %s", word, fields) : NULL;
    }
    *at += **at == ',';
    return word ? unquote(word, "'") : NULL;
}

// `method(a, b)`, which is known to be closed.
static bool read_parenthesized(struct call_request *call, char *word, struct arena *arena,
                               GError **error)
{
    char *open = strchr(word, '(');
    const char *at = open + 1;
    g_ptr_array_add(call->words, arena_copy(arena, word, (size_t)(open - word)));
    do {
        char *argument = take_until(&at, ",)", arena, error);
        if (!argument)
            return false;
        if (*argument || *at == ',')
            g_ptr_array_add(call->words, argument);
    } while (*at && *at++ == ',');
    return !*at || error_fail(error, "`%s` follows the arguments of %s", at, word);
}

static bool read_option(struct call_request *call, char *name, const char **at, struct arena *arena,
                        GError **error)
{
    char *equals = strchr(name, '=');
    char *value = equals ? equals + 1 : take_word(at, arena, error);
    if (!value)
        return false;
    if (equals)
        *equals = '\0';
    if (!call_request_set(call, name, unquote(value, "'\"")))
        return error_fail(error,
                          "a call has no option --%s, but --from, --coins, --time, --height, "
                          "--storage, --configurable and --override",
                          name);
    return *value || error_fail(error, "--%s needs a value", name);
}

bool call_request_awaits_method(const struct call_request *call)
{
    const char *first = call->words->len == 1 ? call->words->pdata[0] : "";
    return call->words->len == 0 || (g_str_has_prefix(first, "0x") && !strstr(first, "::"));
}

bool call_request_read(struct call_request *call, const char *line, struct arena *arena,
                       GError **error)
{
    for (const char *at = line; at[strspn(at, SPACES)];) {
        char *word = take_word(&at, arena, error);
        if (!word)
            return false;
        if (g_str_has_prefix(word, "--")) {
            if (!read_option(call, word + strlen("--"), &at, arena, error))
                return false;
        } else if (call_request_awaits_method(call) && strchr(word, '(')) {
            if (!read_parenthesized(call, word, arena, error))
                return false;
        } else {
            g_ptr_array_add(call->words, word);
        }
    }
    return true;
}
