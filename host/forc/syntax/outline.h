// The functions of a Sway file, with the statements, calls and branches that are written in each.
// All places are byte offsets.
#pragma once

#include "host/forc/syntax/items.h"

// A function that lies in more others than this is taken as part of the one around it.
enum { SWAY_FUNCTION_DEPTH_LIMIT = 8 };

// What a step stops at: a statement, a block's last expression, an `else if` or the body of a match
// arm. The patterns of a match belong to the match itself, as they run for arms that are not taken.
struct sway_statement {
    uint32_t start, end;
    uint32_t parent_distance; // see sway_statement_parent
    bool is_loop;
    const char *assigned; // the variable of `name = `, `name.field = ` or `name[index] = `
};

enum sway_call_form {
    SWAY_CALL_NAMED,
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

// The condition of an `if` or a loop, or the pattern of a match arm.
struct sway_branch {
    uint32_t start, end;
    uint32_t leads_to[2]; // when it is false, and when true; 0 if that is another test or nothing
    bool is_arm;
};

struct sway_function {
    const char *name;      // `push`
    const char *owner;     // `Vec<T>`; NULL for a free function or a contract's method
    const char *full_name; // `Vec<T>::push`
    struct item *item;     // whose signature has its body
    uint32_t start;        // of `pub` or `fn`
    uint32_t name_start;
    uint32_t body_start;     // of the opening brace
    uint32_t end;            // after the closing brace
    uint32_t outer_distance; // back to the function in whose body it is declared, or 0
    uint32_t statement_count, call_count, branch_count;
    const struct sway_statement *statements; // ordered by start
    const struct sway_call *calls;           // ordered by end
    const struct sway_branch *branches;      // ordered by end
};

struct sway_name {
    uint32_t end;
    const char *name;
};

struct sway_outline {
    struct sway_function *functions; // those with a body, ordered by start
    struct sway_name *names;         // of all functions, with a body or not, in order
    uint32_t function_count, name_count;
};

// Parses every body of the module. Names are interned in `names`, so that equal names are equal
// pointers. `log_encoder` is the function that the compiler calls on what is logged.
struct sway_outline sway_outline_read(struct arena *arena, GStringChunk *names,
                                      const char *log_encoder, struct module *module);

// The innermost function whose text holds `offset`, or NULL.
const struct sway_function *sway_function_at(const struct sway_outline *outline, uint32_t offset);

// The name of the function whose declaration spells it up to `end`, or NULL.
const char *sway_declared_name(const struct sway_outline *outline, uint32_t end);

// The function that is called by the name or the operator that ends at `end`. NULL if there is
// none, as for a pattern or a `for`.
const char *sway_called_name(const struct sway_function *function, uint32_t end);

// The innermost statement that holds `offset`, or NULL.
const struct sway_statement *sway_statement_at(const struct sway_function *function,
                                               uint32_t offset);

// The first statement that starts after `offset`, or NULL.
const struct sway_statement *sway_statement_after(const struct sway_function *function,
                                                  uint32_t offset);

// The statement around it in the same function, or NULL.
static inline const struct sway_statement *
sway_statement_parent(const struct sway_statement *statement)
{
    return statement->parent_distance ? statement - statement->parent_distance : NULL;
}

// The statement that runs next when the test with this span comes out one way; NULL if not known.
const struct sway_statement *sway_statement_chosen(const struct sway_function *function,
                                                   uint32_t start, uint32_t end, bool is_true);

// The index of the first call that ends after `offset`, or the count of calls.
uint32_t sway_call_after(const struct sway_function *function, uint32_t offset);
