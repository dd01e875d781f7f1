#include "host/forc/syntax/likeness.h"

enum { LEAST_SHARED_PERCENT = 70, KINDS = 256 };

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

static uint64_t count_kinds(const struct item *function, uint32_t counts[KINDS])
{
    uint64_t total = 0;
    for (uint32_t i = function->body + 1; i < function->end; i++) {
        unsigned kind = kind_of(&function->module->tokens, i);
        counts[kind] += kind != 0;
        total += kind != 0;
    }
    return total;
}

bool functions_look_alike(struct arena *arena, struct item *left, struct item *right)
{
    if (left->body == SWAY_NO_TOKEN || right->body == SWAY_NO_TOKEN ||
        item_signature(arena, left)->parameter_count !=
            item_signature(arena, right)->parameter_count)
        return false;
    uint32_t in_left[KINDS] = {0}, in_right[KINDS] = {0};
    uint64_t total = count_kinds(left, in_left) + count_kinds(right, in_right), shared = 0;
    for (unsigned kind = 0; kind < KINDS; kind++)
        shared += 2 * (uint64_t)MIN(in_left[kind], in_right[kind]);
    return 100 * shared >= LEAST_SHARED_PERCENT * total;
}
