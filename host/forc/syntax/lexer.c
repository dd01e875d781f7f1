#include "host/forc/syntax/lexer.h"

#include <string.h>

#include "common/literal.h"
#include "common/search.h"
#include "common/text.h"

static bool opens_with(const char *at, const char *end, const char pair[2])
{
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

// Block comments nest.
static const char *skip_block_comment(const char *at, const char *end)
{
    size_t depth = 0;
    while (at < end) {
        if (opens_with(at, end, "/*")) {
            depth++;
            at += 2;
        } else if (opens_with(at, end, "*/")) {
            at += 2;
            if (--depth == 0)
                break;
        } else {
            at++;
        }
    }
    return at;
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end) {
        if (g_ascii_isspace(*at)) {
            at++;
        } else if (opens_with(at, end, "//")) {
            const char *newline = memchr(at, '\n', (size_t)(end - at));
            at = newline ? newline : end;
        } else if (opens_with(at, end, "/*")) {
            at = skip_block_comment(at, end);
        } else {
            break;
        }
    }
    return at;
}

static const char *skip_string(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        if (*at == '"')
            return at + 1;
        if (*at == '\\' && at + 1 < end)
            at++;
    }
    return end;
}

static bool is_two_byte_operator(const char *at, const char *end)
{
    if (end - at < 2 || at[0] == '\0')
        return false;
    switch (at[1]) {
    case '=':
        return strchr("=!<>+-*/%&|^", at[0]);
    case '>':
        return at[0] == '-' || at[0] == '=';
    case ':':
    case '&':
    case '|':
    case '.':
        return at[0] == at[1];
    default:
        return false;
    }
}

static const char *scan_token(const char *at, const char *end, enum sway_token_kind *kind_ret)
{
    if (literal_is_word_byte(*at)) {
        *kind_ret = g_ascii_isdigit(*at) ? SWAY_NUMBER : SWAY_WORD;
        while (at < end && literal_is_word_byte(*at))
            at++;
        return at;
    }
    switch (*at) {
    case '"':
        *kind_ret = SWAY_STRING;
        return skip_string(at, end);
    case '(':
    case '[':
    case '{':
        *kind_ret = SWAY_OPEN;
        return at + 1;
    case ')':
    case ']':
    case '}':
        *kind_ret = SWAY_CLOSE;
        return at + 1;
    default:
        *kind_ret = SWAY_PUNCTUATION;
        return at + (is_two_byte_operator(at, end) ? 2 : 1);
    }
}

// While a bracket is open, its `partner` links to the open one around it.
static void pair_brackets(struct sway_token *tokens, uint32_t count)
{
    uint32_t open = SWAY_NO_TOKEN;
    for (uint32_t index = 0; index < count; index++) {
        struct sway_token *token = &tokens[index];
        if (token->kind == SWAY_OPEN) {
            token->partner = open;
            open = index;
        } else if (token->kind == SWAY_CLOSE && open == SWAY_NO_TOKEN) {
            token->kind = SWAY_PUNCTUATION;
        } else if (token->kind == SWAY_CLOSE) {
            token->partner = open;
            open = tokens[open].partner;
            tokens[token->partner].partner = index;
        }
    }
    while (open != SWAY_NO_TOKEN) {
        uint32_t outer = tokens[open].partner;
        tokens[open].partner = count;
        open = outer;
    }
}

struct sway_tokens sway_tokenize(struct arena *arena, const char *text, size_t size)
{
    // Not a GArray, whose appending would take as long as the rest.
    size_t capacity = size / 8 + 1;
    struct sway_token *found = g_new(struct sway_token, capacity);
    uint32_t count = 0;
    const char *end = text + size;
    const char *at = text + text_byte_order_mark(text, size);
    while ((at = skip_blanks(at, end)) < end) {
        if (opens_with(at, end, "r#") && end - at > 2 && literal_is_word_byte(at[2]))
            at += 2;
        struct sway_token token = {.start = (uint32_t)(at - text), .partner = count};
        at = scan_token(at, end, &token.kind);
        token.end = (uint32_t)(at - text);
        found[count++] = token;
        if (count == capacity) {
            capacity *= 2;
            found = g_renew(struct sway_token, found, capacity);
        }
    }
    found[count] = (struct sway_token){SWAY_END, (uint32_t)size, (uint32_t)size, count};
    pair_brackets(found, count);
    found = g_renew(struct sway_token, found, count + 1);
    return (struct sway_tokens){text, arena_adopt(arena, found, g_free), count};
}

uint32_t sway_token_at(const struct sway_tokens *tokens, uint32_t offset)
{
    return FIRST_ABOVE(tokens->at, tokens->count, end, offset);
}
