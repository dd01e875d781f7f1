// What an expression depends on, so that a watchpoint can follow it.
#pragma once

#include "common/tx/b256.h"
#include "host/value/expression.h"

struct memory_span {
    uint64_t address, size;
};

struct expression_inputs {
    GArray *spans; // struct memory_span, each once
    GArray *slots; // struct b256, each once: keys in the storage of `contract`
    struct b256 contract;
    bool uses_frame;  // it names a variable, which means nothing once its function returns
    bool may_move;    // a variable may get its next value in a register, or in other memory
    bool has_content; // the result has parts that lie elsewhere, as a Vec has
    // Names an input whose changes cannot be seen, or is NULL.
    char *unwatchable;
};

void expression_inputs_clear(struct expression_inputs *inputs);

// Evaluates the expression and lists what that read, also if it fails. For `list[i]` that is `i`
// and the list's address and length, but not the element; for `a + b` it is both operands.
struct value *expression_evaluate_inputs(const struct expression *expression,
                                         struct value_context *context,
                                         struct expression_inputs *inputs_ret, GError **error);

// Prints the result. What it points at, such as the elements of a Vec, is added to the inputs.
void value_format_inputs(struct value *value, const struct value_style *style,
                         struct expression_inputs *inputs, GString *out);

// Whether the expression's variables lie in the same memory at `address` as they do at `site`.
bool expression_holds_at(const struct expression *expression, const struct value_site *site,
                         uint32_t address);
