// Finds the statements and calls in the body of a function. Private to the outline.
#pragma once

#include "host/forc/source/outline.h"

struct body_reader {
    const struct sway_tokens *tokens;
    GStringChunk *names;
    GArray *statements; // struct sway_statement
    GArray *calls;      // struct sway_call
    uint32_t statement; // the one being read
    uint32_t depth;
};

// Appends the statements of the block that token `open` opens, and its calls, in no order.
void body_read_block(struct body_reader *reader, uint32_t open);

// Appends the call that token `index` makes, if it is a function's name or an operator.
void body_note_call(struct body_reader *reader, uint32_t index);

// Appends a call that the compiler makes on behalf of the tokens [first, end).
void body_note_implied_call(struct body_reader *reader, const char *callee, uint32_t first,
                            uint32_t end);

// Whether the brace at `index` opens the `{ coins: 1 }` of a contract call.
bool body_is_call_parameters(const struct sway_tokens *tokens, uint32_t index);

// Whether the token before `index` ends an operand.
bool body_follows_operand(const struct sway_tokens *tokens, uint32_t index);

// The name of a function as its definition and its calls agree on it.
const char *body_intern_name(GStringChunk *names, const struct sway_tokens *tokens, uint32_t index);
