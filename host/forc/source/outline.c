#include "host/forc/source/outline.h"

#include <string.h>

#include "common/text.h"
#include "host/forc/source/body.h"

struct item_reader {
    struct body_reader body;
    GArray *functions;
    struct sway_function next; // what attributes have said of the function to come
};

static bool is(const struct item_reader *reader, uint32_t index, const char *spelling)
{
    return sway_token_is(reader->body.tokens, index, spelling);
}

static const struct sway_token *token(const struct item_reader *reader, uint32_t index)
{
    return &reader->body.tokens->at[MIN(index, reader->body.tokens->count)];
}

// The first `{`, `;` or `word` outside brackets.
static uint32_t find_in_header(const struct item_reader *reader, uint32_t index, uint32_t end,
                               const char *word)
{
    while (index < end && !is(reader, index, "{") && !is(reader, index, ";") &&
           !is(reader, index, word))
        index = token(reader, index)->partner + 1;
    return MIN(index, end);
}

static uint32_t skip_generics(const struct item_reader *reader, uint32_t index)
{
    uint32_t after =
        is(reader, index, "<") ? sway_skip_generics(reader->body.tokens, index) : SWAY_NO_TOKEN;
    return after == SWAY_NO_TOKEN ? index : after;
}

// Reads `test(should_revert = "7")`, which opens at `index`.
static void read_test_attribute(struct item_reader *reader, uint32_t index)
{
    reader->next.test = SWAY_TEST;
    if (!is(reader, index + 1, "(") || !is(reader, index + 2, "should_revert"))
        return;
    reader->next.test = SWAY_TEST_REVERTS;
    const struct sway_token *code = token(reader, index + 4);
    if (!is(reader, index + 3, "=") || code->kind != SWAY_STRING || code->end - code->start < 2)
        return;
    g_autofree char *digits =
        g_strndup(reader->body.tokens->text + code->start + 1, code->end - code->start - 2);
    if (text_parse_u64(digits, &reader->next.revert_code))
        reader->next.test = SWAY_TEST_REVERTS_WITH;
}

static uint32_t read_attributes(struct item_reader *reader, uint32_t open)
{
    uint32_t close = token(reader, open)->partner;
    for (uint32_t index = open + 1; index < close; index = token(reader, index)->partner + 1)
        if (is(reader, index, "test"))
            read_test_attribute(reader, index);
    return close + 1;
}

static int by_end(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct sway_call *a = left, *b = right;
    if (a->end != b->end)
        return a->end < b->end ? -1 : 1;
    // In `x + y * z` both end together, and the inner one runs first.
    return (a->name_start < b->name_start) - (a->name_start > b->name_start);
}

static void read_body(struct body_reader *body, struct sway_function *function, uint32_t open)
{
    function->first_statement = body->statements->len;
    function->first_call = body->calls->len;
    body_read_block(body, open);
    function->statement_count = body->statements->len - function->first_statement;
    function->call_count = body->calls->len - function->first_call;
    if (function->call_count > 1)
        g_qsort_with_data(&g_array_index(body->calls, struct sway_call, function->first_call),
                          (int)function->call_count, sizeof(struct sway_call), by_end, NULL);
}

static uint32_t read_function(struct item_reader *reader, uint32_t keyword, uint32_t end,
                              const char *owner)
{
    struct sway_function function = reader->next;
    reader->next = (struct sway_function){0};
    function.parameters = skip_generics(reader, keyword + 2);
    if (token(reader, keyword + 1)->kind != SWAY_WORD || !is(reader, function.parameters, "("))
        return keyword + 1;
    uint32_t open = find_in_header(reader, function.parameters, end, "fn");
    if (open >= end || !is(reader, open, "{"))
        return open;

    function.name = body_intern_name(reader->body.names, reader->body.tokens, keyword + 1);
    function.owner = owner;
    g_autofree char *qualified = owner ? g_strconcat(owner, "::", function.name, NULL) : NULL;
    function.full_name =
        owner ? g_string_chunk_insert_const(reader->body.names, qualified) : function.name;
    function.start = token(reader, is(reader, keyword - 1, "pub") ? keyword - 1 : keyword)->start;
    function.name_start = token(reader, keyword + 1)->start;
    function.body_start = token(reader, open)->start;
    uint32_t close = token(reader, open)->partner;
    function.end = token(reader, close)->end;
    read_body(&reader->body, &function, open);
    g_array_append_val(reader->functions, function);
    return close + 1;
}

// The tokens [first, end) on one line, spaced as a formatter would.
static const char *spell_type(struct item_reader *reader, uint32_t first, uint32_t end)
{
    enum { LONGEST = 256 };
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t index = first; index < end && text->len < LONGEST; index++) {
        const struct sway_token *at = token(reader, index);
        bool is_separated = is(reader, index - 1, ",") || is(reader, index - 1, ";") ||
                            is(reader, index - 1, "mut");
        if (is_separated && at->kind != SWAY_CLOSE)
            g_string_append_c(text, ' ');
        g_string_append_len(text, reader->body.tokens->text + at->start,
                            MIN(at->end - at->start, LONGEST));
    }
    g_string_replace(text, "<>", "", 0); // as generated code has it
    return text->len ? g_string_chunk_insert_const(reader->body.names, text->str) : NULL;
}

// The type that the `impl` at `keyword` gives methods to.
static const char *implemented_type(struct item_reader *reader, uint32_t keyword, uint32_t end)
{
    uint32_t first = skip_generics(reader, keyword + 1);
    uint32_t header_end = find_in_header(reader, first, end, "where");
    uint32_t word_for = find_in_header(reader, first, header_end, "for");
    if (word_for < header_end)
        first = word_for + 1;
    bool is_contract = first + 1 == header_end && is(reader, first, "Contract");
    return is_contract ? NULL : spell_type(reader, first, header_end);
}

static void read_methods(struct item_reader *reader, uint32_t open, const char *owner)
{
    uint32_t close = token(reader, open)->partner;
    for (uint32_t index = open + 1; index < close;)
        index = is(reader, index, "fn") ? read_function(reader, index, close, owner)
                                        : token(reader, index)->partner + 1;
}

// A trait or an ABI has a second block, for the methods that it provides itself.
static uint32_t read_owner(struct item_reader *reader, uint32_t keyword, uint32_t end)
{
    const char *owner = is(reader, keyword, "impl") ? implemented_type(reader, keyword, end)
                                                    : spell_type(reader, keyword + 1, keyword + 2);
    uint32_t index = find_in_header(reader, keyword + 1, end, "{");
    for (; is(reader, index, "{"); index = token(reader, index)->partner + 1)
        read_methods(reader, index, owner);
    return index;
}

static uint32_t read_item(struct item_reader *reader, uint32_t index, uint32_t end)
{
    if (is(reader, index, "#") && is(reader, index + 1, "["))
        return read_attributes(reader, index + 1);
    if (is(reader, index, "fn"))
        return read_function(reader, index, end, NULL);
    if (is(reader, index, "impl") || is(reader, index, "trait") || is(reader, index, "abi"))
        return read_owner(reader, index, end);
    return token(reader, index)->partner + 1;
}

struct sway_outline sway_outline_read(struct arena *arena, GStringChunk *names,
                                      const struct sway_tokens *tokens)
{
    struct item_reader reader = {
        .body = {.tokens = tokens,
                 .names = names,
                 .statements = g_array_new(false, false, sizeof(struct sway_statement)),
                 .calls = g_array_new(false, false, sizeof(struct sway_call)),
                 .statement = SWAY_NONE},
        .functions = g_array_new(false, false, sizeof(struct sway_function)),
    };
    for (uint32_t index = 0; index < tokens->count;)
        index = read_item(&reader, index, tokens->count);

    struct sway_outline outline = {.function_count = reader.functions->len};
    outline.functions = arena_adopt_array(arena, reader.functions);
    outline.statements = arena_adopt_array(arena, reader.body.statements);
    outline.calls = arena_adopt_array(arena, reader.body.calls);
    return outline;
}

// The first index in [low, high) whose key is above `offset`. Keys are `stride` bytes apart.
static uint32_t first_above(const void *items, size_t stride, size_t key, uint32_t low,
                            uint32_t high, uint32_t offset)
{
    while (low < high) {
        uint32_t middle = low + (high - low) / 2, value;
        memcpy(&value, (const char *)items + middle * stride + key, sizeof value);
        if (value > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

const struct sway_function *sway_function_at(const struct sway_outline *outline, uint32_t offset)
{
    uint32_t index =
        first_above(outline->functions, sizeof *outline->functions,
                    offsetof(struct sway_function, end), 0, outline->function_count, offset);
    bool is_inside = index < outline->function_count && outline->functions[index].start <= offset;
    return is_inside ? &outline->functions[index] : NULL;
}

static uint32_t first_statement_after(const struct sway_outline *outline,
                                      const struct sway_function *function, uint32_t offset)
{
    return first_above(outline->statements, sizeof *outline->statements,
                       offsetof(struct sway_statement, start), function->first_statement,
                       function->first_statement + function->statement_count, offset);
}

const struct sway_statement *sway_statement_after(const struct sway_outline *outline,
                                                  const struct sway_function *function,
                                                  uint32_t offset)
{
    uint32_t index = first_statement_after(outline, function, offset);
    return index < function->first_statement + function->statement_count
               ? &outline->statements[index]
               : NULL;
}

uint32_t sway_statement_at(const struct sway_outline *outline, const struct sway_function *function,
                           uint32_t offset)
{
    uint32_t after = first_statement_after(outline, function, offset);
    uint32_t index = after == function->first_statement ? SWAY_NONE : after - 1;
    while (index != SWAY_NONE && outline->statements[index].end <= offset)
        index = outline->statements[index].parent;
    return index;
}

uint32_t sway_call_after(const struct sway_outline *outline, const struct sway_function *function,
                         uint32_t offset)
{
    return first_above(outline->calls, sizeof *outline->calls, offsetof(struct sway_call, end),
                       function->first_call, function->first_call + function->call_count, offset);
}
