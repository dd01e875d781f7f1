// Splits Sway source into tokens. Any bytes are accepted: what is not Sway becomes punctuation.
#pragma once

#include <stdint.h>
#include <string.h>

#include "common/arena.h"

#define SWAY_NO_TOKEN UINT32_MAX

enum sway_token_kind {
    SWAY_WORD, // an identifier or a keyword. As for the compiler, `r#in` starts at its `i`
    SWAY_NUMBER,
    SWAY_STRING, // with its quotes
    SWAY_OPEN,   // ( [ {
    SWAY_CLOSE,  // ) ] }
    // The longest operator that matches, except that `<<`, `>>` and `**` are two tokens each,
    // because they also nest generics and dereferences.
    SWAY_PUNCTUATION,
    SWAY_END, // empty, at the end of the text
};

struct sway_token {
    enum sway_token_kind kind;
    uint32_t start, end; // byte offsets; the end is exclusive
    // For a bracket, the index of its other half. One that is never closed has the final SWAY_END;
    // a closing one with nothing to close is SWAY_PUNCTUATION. Other tokens have their own index.
    uint32_t partner;
};

struct sway_tokens {
    const char *text; // borrowed
    struct sway_token *at;
    uint32_t count; // at[count] is the SWAY_END token
};

// Comments and white space are dropped. `size` must be below 4 GiB.
struct sway_tokens sway_tokenize(struct arena *arena, const char *text, size_t size);

// The size of their text.
static inline uint32_t sway_tokens_size(const struct sway_tokens *tokens)
{
    return tokens->at[tokens->count].end;
}

static inline bool sway_token_is_raw(const struct sway_tokens *tokens, uint32_t index)
{
    uint32_t start = tokens->at[index].start;
    return tokens->at[index].kind == SWAY_WORD && start >= 2 &&
           memcmp(tokens->text + start - 2, "r#", 2) == 0;
}

// Whether token `index` is that keyword or sign. False for a raw identifier, and past the end.
static inline bool sway_token_is(const struct sway_tokens *tokens, uint32_t index,
                                 const char *spelling)
{
    size_t length = strlen(spelling);
    return index < tokens->count && tokens->at[index].end - tokens->at[index].start == length &&
           memcmp(tokens->text + tokens->at[index].start, spelling, length) == 0 &&
           !sway_token_is_raw(tokens, index);
}

// The first token that ends after byte `offset`, or `count`.
uint32_t sway_token_at(const struct sway_tokens *tokens, uint32_t offset);
