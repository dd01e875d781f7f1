#include "host/recorder/query.h"

#include "common/text.h"
#include "host/node/replay.h"

// The token at `start`: a name, a number, a string with its quotes, or one mark. At the end it is
// empty.
struct query_reader {
    struct arena *arena;
    const struct json *variables;
    const char *start, *end;
};

static const char *skip_string(const char *at)
{
    const char *quotes = g_str_has_prefix(at, "\"\"\"") ? "\"\"\"" : "\"";
    for (at += strlen(quotes); *at && !g_str_has_prefix(at, quotes); at++)
        at += *at == '\\' && at[1];
    return *at ? at + strlen(quotes) : at;
}

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '-';
}

// Commas and comments count as white space.
static void advance(struct query_reader *reader)
{
    const char *at = reader->end + strspn(reader->end, " \t\r\n,");
    while (*at == '#') {
        at += strcspn(at, "\r\n");
        at += strspn(at, " \t\r\n,");
    }
    reader->start = at;
    if (*at == '"')
        at = skip_string(at);
    else if (!is_word_character(*at))
        at += *at != '\0';
    else
        while (is_word_character(*at))
            at++;
    reader->end = at;
}

static bool take_mark(struct query_reader *reader, char mark)
{
    bool is_there = *reader->start == mark;
    if (is_there)
        advance(reader);
    return is_there;
}

static const char *take_token(struct query_reader *reader)
{
    const char *token =
        arena_copy(reader->arena, reader->start, (size_t)(reader->end - reader->start));
    advance(reader);
    return token;
}

// One token, or all from an opening bracket to its partner.
static void skip(struct query_reader *reader)
{
    int depth = 0;
    do {
        depth += *reader->start && strchr("([{", *reader->start);
        depth -= *reader->start && strchr(")]}", *reader->start);
        advance(reader);
    } while (depth > 0 && *reader->start);
}

static struct json read_items(struct query_reader *reader, enum json_type type, char closer,
                              int depth);

// Scalars are written as in JSON. An enum's value is of no use here, and is read as null.
static struct json read_value(struct query_reader *reader, int depth)
{
    if (depth < JSON_DEPTH_LIMIT && take_mark(reader, '['))
        return read_items(reader, JSON_ARRAY, ']', depth + 1);
    if (depth < JSON_DEPTH_LIMIT && take_mark(reader, '{'))
        return read_items(reader, JSON_OBJECT, '}', depth + 1);
    bool is_variable = take_mark(reader, '$');
    const char *token = take_token(reader);
    const struct json *value = is_variable ? json_get(reader->variables, token)
                                           : json_parse(reader->arena, token, strlen(token), NULL);
    return value ? *value : (struct json){.type = JSON_NULL};
}

static struct json read_items(struct query_reader *reader, enum json_type type, char closer,
                              int depth)
{
    GArray *items = g_array_new(false, false, sizeof(struct json));
    while (*reader->start && !take_mark(reader, closer)) {
        const char *key = type == JSON_OBJECT ? take_token(reader) : NULL;
        take_mark(reader, ':');
        struct json item = read_value(reader, depth);
        item.key = key;
        g_array_append_val(items, item);
    }
    uint32_t count = items->len;
    return (struct json){type, count, .items = arena_adopt_array(reader->arena, items)};
}

static void read_fields(struct query_reader *reader, GArray *fields)
{
    while (*reader->start && *reader->start != '}') {
        if (!is_word_character(*reader->start)) {
            skip(reader);
            continue;
        }
        struct query_field field = {.key = take_token(reader)};
        field.name = take_mark(reader, ':') ? take_token(reader) : field.key;
        struct json arguments = take_mark(reader, '(') ? read_items(reader, JSON_OBJECT, ')', 0)
                                                       : (struct json){.type = JSON_OBJECT};
        field.arguments = arena_copy(reader->arena, &arguments, sizeof arguments);
        g_array_append_val(fields, field);
    }
}

// Goes into the selection of the operation of that name, or else of the first.
static void enter_operation(struct query_reader *reader, const char *wanted)
{
    while (*reader->start) {
        const char *kind = *reader->start == '{' ? "" : take_token(reader);
        const char *name = is_word_character(*reader->start) ? take_token(reader) : "";
        while (*reader->start && *reader->start != '{')
            skip(reader);
        if (!g_str_equal(kind, "fragment") && (!wanted || g_str_equal(name, wanted)))
            break;
        skip(reader);
    }
    take_mark(reader, '{');
}

GArray *query_read(struct arena *arena, GBytes *body)
{
    GArray *fields = arena_array(arena, sizeof(struct query_field));
    const struct json *request = replay_parse_text(arena, body, NULL);
    const char *text = json_string(json_get(request, "query")) ?: "";
    struct query_reader reader = {arena, json_get(request, "variables"),
                                  .end = text + text_byte_order_mark(text, strlen(text))};
    advance(&reader);
    enter_operation(&reader, json_string(json_get(request, "operationName")));
    read_fields(&reader, fields);
    return fields;
}
