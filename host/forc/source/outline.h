// The functions of a Sway file, with the statements and the calls that are written in each.
#pragma once

#include "host/forc/source/lexer.h"

#define SWAY_NONE UINT32_MAX

// Brackets nested deeper than this are taken as part of the statement around them.
enum { SWAY_NESTING_LIMIT = 200 };

// What a step stops at: a statement, a block's last expression, an `else if` or the body of a match
// arm. The patterns of a match belong to the match itself, as they run for arms that are not taken.
struct sway_statement {
    uint32_t start, end;
    uint32_t parent; // the statement around it in the same function, or SWAY_NONE
    bool is_loop;
};

enum sway_call_form {
    SWAY_CALL_FUNCTION,
    SWAY_CALL_METHOD,
    SWAY_CALL_OPERATOR,
    SWAY_CALL_IMPLIED, // by `for`, a pattern, `panic` or `__log`
};

// A place where the source calls a function, by name or through syntax such as `+` or `for`.
struct sway_call {
    const char *callee;            // interned
    uint32_t name_start, name_end; // the name, or the operator
    uint32_t end;                  // arguments end here; calls run in the order of their ends
    enum sway_call_form form;
};

enum sway_test_kind {
    SWAY_NOT_A_TEST,
    SWAY_TEST,
    SWAY_TEST_REVERTS,
    SWAY_TEST_REVERTS_WITH,
};

struct sway_function {
    const char *name;      // `push`
    const char *owner;     // `Vec<T>`; NULL for a free function or a contract's method
    const char *full_name; // `Vec<T>::push`
    uint32_t start;        // of `pub` or `fn`
    uint32_t name_start;
    uint32_t body_start;                       // of the opening brace
    uint32_t end;                              // after the closing brace
    uint32_t parameters;                       // the token that opens the parameter list
    uint32_t first_statement, statement_count; // ordered by start
    uint32_t first_call, call_count;           // ordered by end
    enum sway_test_kind test;
    uint64_t revert_code; // for SWAY_TEST_REVERTS_WITH
};

struct sway_outline {
    struct sway_function *functions; // those with a body, ordered by start
    struct sway_statement *statements;
    struct sway_call *calls;
    uint32_t function_count;
};

// Names are interned in `names`, so that equal names are equal pointers.
struct sway_outline sway_outline_read(struct arena *arena, GStringChunk *names,
                                      const struct sway_tokens *tokens);

// The name of the function that a call is to, by the bytes that the compiler gives as the callee's
// name. Interned; NULL if they are no name or operator, as for a pattern or a `for`.
const char *sway_callee_name(GStringChunk *names, const struct sway_tokens *tokens, uint32_t start,
                             uint32_t end);

// The function whose text holds byte `offset`, or NULL.
const struct sway_function *sway_function_at(const struct sway_outline *outline, uint32_t offset);

// The index of the innermost statement of `function` that holds byte `offset`, or SWAY_NONE.
uint32_t sway_statement_at(const struct sway_outline *outline, const struct sway_function *function,
                           uint32_t offset);

// The first statement of `function` that starts after byte `offset`, or NULL.
const struct sway_statement *sway_statement_after(const struct sway_outline *outline,
                                                  const struct sway_function *function,
                                                  uint32_t offset);

// The index of the first call of `function` that ends after byte `offset`, or one past its last.
uint32_t sway_call_after(const struct sway_outline *outline, const struct sway_function *function,
                         uint32_t offset);
