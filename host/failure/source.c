#include "host/failure/source.h"

#include "common/literal.h"
#include "host/forc/syntax/lexer.h"

enum { QUOTED_SOURCE_LIMIT = 200 };

// An expression as tokens, whose offsets count from its start.
struct phrase {
    struct model_position at;
    struct sway_tokens tokens;
};

// NULL if there is none.
static const char *text_at(const struct model *model, struct model_position at)
{
    const struct model_file *file = model && at.file != MODEL_NONE ? &model->files[at.file] : NULL;
    return file && file->text && at.start < at.end && at.end <= file->size ? file->text + at.start
                                                                           : NULL;
}

static struct phrase read_phrase(struct arena *arena, const struct model *model,
                                 struct model_position at)
{
    const char *text = text_at(model, at);
    return (struct phrase){at, sway_tokenize(arena, text ?: "", text ? at.end - at.start : 0)};
}

// Of the tokens from `first` up to `end`.
static struct model_position part_of(const struct phrase *phrase, uint32_t first, uint32_t end)
{
    struct model_position part = {.file = phrase->at.file};
    if (first < end) {
        part.start = phrase->at.start + phrase->tokens.at[first].start;
        part.end = phrase->at.start + phrase->tokens.at[end - 1].end;
    }
    return part;
}

// The first token so spelled that lies in no bracket, or `end`.
static uint32_t find_token(const struct phrase *phrase, uint32_t from, uint32_t end,
                           const char *spelling)
{
    while (from < end && !sway_token_is(&phrase->tokens, from, spelling))
        from = MAX(from, phrase->tokens.at[from].partner) + 1;
    return MIN(from, end);
}

static const struct model *model_of(const struct frame *frame)
{
    return frame->code ? frame->code->model : NULL;
}

const char *source_quote(struct arena *arena, const struct model *model, struct model_position at)
{
    struct sway_tokens tokens = read_phrase(arena, model, at).tokens;
    g_autoptr(GString) quote = g_string_new(NULL);
    for (uint32_t i = 0; i < tokens.count && quote->len <= QUOTED_SOURCE_LIMIT; i++) {
        const struct sway_token *token = &tokens.at[i];
        if (i > 0 && token[-1].end < token->start && !sway_token_is(&tokens, i, "."))
            g_string_append_c(quote, ' ');
        g_string_append_len(quote, tokens.text + token->start, token->end - token->start);
    }
    return quote->len > QUOTED_SOURCE_LIMIT ? "" : arena_strdup(arena, quote->str);
}

bool source_contains(const struct model *model, struct model_position at, const char *text)
{
    const char *whole = text_at(model, at);
    return whole && g_strstr_len(whole, at.end - at.start, text);
}

static bool is_keyword(const struct sway_tokens *tokens, uint32_t index)
{
    static const char *const keywords[] = {"return", "if", "else", "in", "while", "match"};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        if (sway_token_is(tokens, index, keywords[i]))
            return true;
    }
    return false;
}

// The token that opens the brackets or the generic arguments that end at `last`; or `last`.
static uint32_t group_start(const struct sway_tokens *tokens, uint32_t last)
{
    if (!sway_token_is(tokens, last, ">"))
        return MIN(last, tokens->at[last].partner);
    for (uint32_t i = last + 1, depth = 0; i-- > 0;) {
        depth += sway_token_is(tokens, i, ">") - sway_token_is(tokens, i, "<");
        if (depth == 0)
            return i;
    }
    return last;
}

// Whether arguments or an index that open at that token belong to what stands before them.
static bool follows_callee(const struct sway_tokens *tokens, uint32_t open)
{
    if (tokens->at[open].kind != SWAY_OPEN || open == 0)
        return false;
    if (sway_token_is(tokens, open - 1, ">"))
        return sway_token_is(tokens, group_start(tokens, open - 1) - 1, "::");
    if (tokens->at[open - 1].kind == SWAY_WORD)
        return !is_keyword(tokens, open - 1);
    return sway_token_is(tokens, open - 1, ")") || sway_token_is(tokens, open - 1, "]");
}

// The first token of a chain such as `storage.owed.get(who)`, from its last.
static uint32_t chain_start(const struct sway_tokens *tokens, uint32_t last)
{
    for (;;) {
        uint32_t first = group_start(tokens, last);
        if (first >= 2 &&
            (sway_token_is(tokens, first - 1, ".") || sway_token_is(tokens, first - 1, "::")))
            last = first - 2;
        else if (follows_callee(tokens, first))
            last = first - 1;
        else
            return first;
    }
}

static struct phrase read_function(struct arena *arena, const struct frame *frame)
{
    const struct model *model = model_of(frame);
    struct model_position at = frame->position;
    if (frame->scope != MODEL_NONE && model &&
        model_function_of(model, frame->scope)->declaration.file == at.file)
        at = model_function_of(model, frame->scope)->declaration;
    return read_phrase(arena, model, at);
}

struct call_parts source_split_call(struct arena *arena, const struct frame *frame)
{
    struct phrase function = read_function(arena, frame);
    const struct sway_tokens *tokens = &function.tokens;
    struct model_position none = part_of(&function, 0, 0);
    struct call_parts parts = {none, none, none};
    uint32_t close = sway_token_at(tokens, frame->position.end - function.at.start - 1);
    if (!sway_token_is(tokens, close, ")") || tokens->at[close].kind != SWAY_CLOSE)
        return parts;
    uint32_t open = tokens->at[close].partner;
    if (open == 0 || tokens->at[open - 1].kind != SWAY_WORD)
        return parts;
    parts.name = part_of(&function, open - 1, open);
    parts.first_argument =
        part_of(&function, open + 1, find_token(&function, open + 1, close, ","));
    if (open >= 3 && sway_token_is(tokens, open - 2, "."))
        parts.receiver = part_of(&function, chain_start(tokens, open - 3), open - 2);
    return parts;
}

struct model_position source_initializer(struct arena *arena, const struct frame *frame,
                                         const char *name, uint32_t line)
{
    const struct model *model = model_of(frame);
    struct phrase function = read_function(arena, frame);
    const struct sway_tokens *tokens = &function.tokens;
    struct model_position none = part_of(&function, 0, 0), found = none;
    size_t length = 0, count = 0;
    const char *text = tokens->count ? model_line_text(model, none.file, line, &length) : NULL;
    for (uint32_t i = 1; text && i < tokens->count; i++) {
        const char *at = tokens->text + tokens->at[i].start;
        if (at < text || at >= text + length || !sway_token_is(tokens, i, name))
            continue;
        if (sway_token_is(tokens, i - 1, "mut"))
            return none;
        if (!sway_token_is(tokens, i - 1, "let"))
            continue;
        uint32_t end = find_token(&function, i, tokens->count, ";");
        uint32_t first = find_token(&function, i, end, "=") + 1;
        if (first < end && chain_start(tokens, end - 1) == first)
            found = part_of(&function, first, end);
        count++;
    }
    return count == 1 ? found : none;
}

bool source_is_path(const char *text)
{
    const char *at = text;
    while (literal_is_word_byte(*at) || *at == '.' || *at == '#')
        at++;
    return at > text && *at == '\0';
}
