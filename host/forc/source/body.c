// Only as much grammar as tells where statements begin and end. Each function reads from a token
// index, never past `end`, and returns the index after what it read.
#include "host/forc/source/body.h"

static uint32_t read_element(struct body_reader *reader, uint32_t index, uint32_t end);

static bool is(const struct body_reader *reader, uint32_t index, const char *spelling)
{
    return sway_token_is(reader->tokens, index, spelling);
}

static uint32_t partner(const struct body_reader *reader, uint32_t index)
{
    return reader->tokens->at[index].partner;
}

// Passes over a pattern or a type, in which nothing is called.
static uint32_t skip_until(const struct body_reader *reader, uint32_t index, uint32_t end,
                           const char *stop)
{
    while (index < end && !is(reader, index, stop) && !is(reader, index, ";"))
        index = partner(reader, index) + 1;
    return MIN(index, end);
}

static uint32_t read_until(struct body_reader *reader, uint32_t index, uint32_t end,
                           const char *stop)
{
    while (index < end && !is(reader, index, stop))
        index = read_element(reader, index, end);
    return MIN(index, end);
}

static struct sway_statement *current_statement(const struct body_reader *reader)
{
    return &g_array_index(reader->statements, struct sway_statement, reader->statement);
}

static void begin_statement(struct body_reader *reader, uint32_t index)
{
    struct sway_statement statement = {.start = reader->tokens->at[index].start,
                                       .parent = reader->statement};
    statement.is_loop = is(reader, index, "while") || is(reader, index, "for");
    reader->statement = reader->statements->len;
    g_array_append_val(reader->statements, statement);
}

static void end_statement(struct body_reader *reader, uint32_t index)
{
    struct sway_statement *statement = current_statement(reader);
    statement->end = MAX(statement->start, reader->tokens->at[index - 1].end);
    reader->statement = statement->parent;
}

// Reads what lies between a keyword and its block.
static uint32_t read_header(struct body_reader *reader, uint32_t index, uint32_t end)
{
    while (index < end &&
           (!is(reader, index, "{") || body_is_call_parameters(reader->tokens, index)))
        index = read_element(reader, index, end);
    return MIN(index, end);
}

static uint32_t read_braces(struct body_reader *reader, uint32_t index, uint32_t end)
{
    if (index >= end || !is(reader, index, "{"))
        return index;
    body_read_block(reader, index);
    return MIN(partner(reader, index) + 1, end);
}

static uint32_t read_if(struct body_reader *reader, uint32_t index, uint32_t end)
{
    index = read_braces(reader, read_header(reader, index + 1, end), end);
    while (index < end && is(reader, index, "else") && is(reader, index + 1, "if")) {
        begin_statement(reader, index + 1);
        index = read_braces(reader, read_header(reader, index + 2, end), end);
        end_statement(reader, index);
    }
    return index < end && is(reader, index, "else") ? read_braces(reader, index + 1, end) : index;
}

static uint32_t read_for(struct body_reader *reader, uint32_t index, uint32_t end)
{
    uint32_t iterator = MIN(skip_until(reader, index, end, "in") + 1, end);
    uint32_t body = read_header(reader, iterator, end);
    body_note_implied_call(reader, "next", iterator, body);
    body_note_implied_call(reader, "is_none", iterator, body);
    body_note_implied_call(reader, "unwrap", iterator, body);
    return read_braces(reader, body, end);
}

// Whether a pattern may compare a value that is wider than a word. Other comparisons are always
// inlined with their chains, so nothing looks for them in the source.
static bool has_wide_constant(const struct body_reader *reader, uint32_t index, uint32_t end)
{
    enum { LONGEST_WORD_LITERAL = 26, LONGEST_PATTERN = 64 };
    for (end = MIN(end, index + LONGEST_PATTERN); index < end; index++) {
        const struct sway_token *token = &reader->tokens->at[index];
        const char *text = reader->tokens->text + token->start;
        uint32_t length = token->end - token->start;
        bool is_named = length > 1 && g_ascii_isupper(text[0]) && g_ascii_isupper(text[length - 1]);
        if (token->kind == SWAY_STRING || (token->kind == SWAY_WORD && is_named) ||
            (token->kind == SWAY_NUMBER && length > LONGEST_WORD_LITERAL))
            return true;
    }
    return false;
}

static uint32_t read_arm(struct body_reader *reader, uint32_t pattern, uint32_t end)
{
    uint32_t arrow = skip_until(reader, pattern, end, "=>");
    if (has_wide_constant(reader, pattern, arrow))
        body_note_implied_call(reader, "eq", pattern, arrow);
    uint32_t index = arrow + 1;
    if (index >= end)
        return end;
    if (is(reader, index, "{")) {
        index = read_braces(reader, index, end);
    } else {
        begin_statement(reader, index);
        index = read_until(reader, index, end, ",");
        end_statement(reader, index);
    }
    return is(reader, index, ",") ? index + 1 : index;
}

static uint32_t read_match(struct body_reader *reader, uint32_t index, uint32_t end)
{
    uint32_t open = read_header(reader, index + 1, end);
    if (open >= end)
        return end;
    uint32_t close = partner(reader, open);
    for (index = open + 1; index < close;)
        index = read_arm(reader, index, close);
    return close + 1;
}

static bool opens_construct(const struct body_reader *reader, uint32_t index)
{
    return is(reader, index, "if") || is(reader, index, "while") || is(reader, index, "for") ||
           is(reader, index, "match") || is(reader, index, "asm");
}

static uint32_t read_construct(struct body_reader *reader, uint32_t index, uint32_t end)
{
    if (is(reader, index, "if"))
        return read_if(reader, index, end);
    if (is(reader, index, "for"))
        return read_for(reader, index, end);
    if (is(reader, index, "match"))
        return read_match(reader, index, end);
    return read_braces(reader, read_header(reader, index + 1, end), end);
}

static uint32_t read_group(struct body_reader *reader, uint32_t open, uint32_t end)
{
    bool follows_name =
        is(reader, open - 1, ">") || (reader->tokens->at[open - 1].kind == SWAY_WORD &&
                                      body_follows_operand(reader->tokens, open));
    if (is(reader, open, "{") && !follows_name)
        return read_braces(reader, open, end);
    uint32_t close = partner(reader, open);
    for (uint32_t index = open + 1; index < close;)
        index = read_element(reader, index, close);
    return close + 1;
}

// Reads one token, or all that it opens.
static uint32_t read_element(struct body_reader *reader, uint32_t index, uint32_t end)
{
    uint32_t next = partner(reader, index) + 1;
    if (reader->depth >= SWAY_NESTING_LIMIT)
        return MIN(next, end);
    reader->depth++;
    if (reader->tokens->at[index].kind == SWAY_OPEN) {
        next = read_group(reader, index, end);
    } else if (opens_construct(reader, index)) {
        next = read_construct(reader, index, end);
    } else if (is(reader, index, "let")) {
        next = skip_until(reader, index + 1, end, "=");
    } else if (is(reader, index, "::") && is(reader, index + 1, "<")) {
        uint32_t after = sway_skip_generics(reader->tokens, index + 1);
        next = after == SWAY_NO_TOKEN ? next : after;
    } else {
        body_note_call(reader, index);
    }
    reader->depth--;
    return MIN(next, end);
}

static uint32_t read_statement(struct body_reader *reader, uint32_t index, uint32_t end)
{
    // What ends in a block needs no semicolon, unless a method is called on it.
    if (opens_construct(reader, index) || is(reader, index, "{")) {
        index = read_element(reader, index, end);
        if (!is(reader, index, ".") && !is(reader, index, ";"))
            return index;
    }
    index = read_until(reader, index, end, ";");
    return MIN(index + 1, end);
}

void body_read_block(struct body_reader *reader, uint32_t open)
{
    uint32_t close = partner(reader, open);
    for (uint32_t index = open + 1; index < close;) {
        begin_statement(reader, index);
        index = read_statement(reader, index, close);
        end_statement(reader, index);
    }
}
