#include "host/forc/syntax/likeness.h"

enum { LEAST_SHARED_PERCENT = 70, KINDS = 256 };

// How often a body has each kind of token that it has at all, in order of kind.
struct likeness {
    uint32_t total, length;
    struct kind_count {
        uint32_t kind, count;
    } tallies[];
};

static bool is_any_of(const struct sway_tokens *tokens, uint32_t index, const char *const *words)
{
    while (*words && !sway_token_is(tokens, index, *words))
        words++;
    return *words;
}

// A number for what the token does, or 0 if it leaves no mark on the code.
static unsigned kind_of(const struct sway_tokens *tokens, uint32_t index)
{
    enum { NONE, CONSTANT, CALL, FIRST_SPELLED };
    static const char *const keywords[] = {"if",    "while",    "for", "match", "panic",
                                           "break", "continue", "asm", NULL};
    static const char *const others[] = {"let", "return", "mut", "in", NULL};
    const struct sway_token *token = &tokens->at[index];
    const char *text = tokens->text + token->start;
    uint32_t length = token->end - token->start;
    bool is_word = token->kind == SWAY_WORD;
    // A tuple's fields have numbers where a struct's have names.
    if (token->kind == SWAY_NUMBER && sway_token_is(tokens, index - 1, "."))
        return NONE;
    if (token->kind == SWAY_NUMBER || token->kind == SWAY_STRING ||
        (is_word && length > 1 && g_ascii_isupper(text[0]) && g_ascii_isupper(text[length - 1])))
        return CONSTANT;
    bool is_intrinsic = is_word && length > 2 && text[0] == '_' && text[1] == '_';
    if (is_word && !is_intrinsic && !is_any_of(tokens, index, keywords))
        return sway_token_is(tokens, index + 1, "(") && !is_any_of(tokens, index, others) ? CALL
                                                                                          : NONE;
    if (!is_word) {
        // `+=` does what `+` does. Angle brackets with no blank before them hold generics.
        if (token->kind != SWAY_PUNCTUATION || !strchr("+-*/%<>!&|^=", *text) ||
            sway_token_is(tokens, index, "=") || sway_token_is(tokens, index, "=>") ||
            (length == 1 && strchr("<>", *text) && !g_ascii_isspace(text[-1])))
            return NONE;
        length = strchr("+-*/%^", *text) ? 1 : length;
    }
    unsigned hash = 0;
    for (uint32_t i = 0; i < length; i++)
        hash = hash * 31 + (uint8_t)text[i];
    return FIRST_SPELLED + hash % (KINDS - FIRST_SPELLED);
}

static const struct likeness *likeness_of(struct arena *arena, struct item *function)
{
    if (function->likeness)
        return function->likeness;
    uint32_t counts[KINDS] = {0}, length = 0;
    for (uint32_t i = function->body + 1; i < function->end; i++)
        length += counts[kind_of(&function->module->tokens, i)]++ == 0;
    struct likeness *likeness =
        arena_alloc(arena, 1, sizeof *likeness + length * sizeof(struct kind_count));
    for (uint32_t kind = 1; kind < KINDS; kind++) {
        if (counts[kind])
            likeness->tallies[likeness->length++] = (struct kind_count){kind, counts[kind]};
        likeness->total += counts[kind];
    }
    return function->likeness = likeness;
}

bool function_wraps(const struct item *function, const char *name)
{
    const struct sway_tokens *tokens = &function->module->tokens;
    for (uint32_t i = function->body; i < function->end && !g_str_equal(function->name, name);
         i++) {
        if (sway_token_is(tokens, i, name) &&
            (sway_token_is(tokens, i + 1, "(") || sway_token_is(tokens, i + 1, "::")))
            return true;
    }
    return false;
}

bool function_is_short(const struct item *function)
{
    enum { FEW_TOKENS = 12 };
    return function->body != SWAY_NO_TOKEN && function->end - function->body <= FEW_TOKENS;
}

bool functions_look_alike(struct arena *arena, struct item *left, struct item *right)
{
    if (left->body == SWAY_NO_TOKEN || right->body == SWAY_NO_TOKEN ||
        item_signature(arena, left)->parameter_count !=
            item_signature(arena, right)->parameter_count)
        return false;
    const struct likeness *a = likeness_of(arena, left), *b = likeness_of(arena, right);
    uint64_t shared = 0;
    for (uint32_t i = 0, j = 0; i < a->length && j < b->length;) {
        struct kind_count x = a->tallies[i], y = b->tallies[j];
        shared += x.kind == y.kind ? 2 * (uint64_t)MIN(x.count, y.count) : 0;
        i += x.kind <= y.kind;
        j += y.kind <= x.kind;
    }
    return 100 * shared >= LEAST_SHARED_PERCENT * ((uint64_t)a->total + b->total) &&
           !function_wraps(left, right->name) && !function_wraps(right, left->name);
}
