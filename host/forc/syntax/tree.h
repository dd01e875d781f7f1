// Sway's types, patterns and expressions as trees, in as much detail as finding variables takes.
// The source has compiled, so the parser reports nothing: what it cannot read becomes SYNTAX_OTHER.
#pragma once

#include "host/forc/source/lexer.h"

enum { SYNTAX_DEPTH_LIMIT = 400 };

// The comments list the children.
enum syntax_kind {
    SYNTAX_OTHER,

    SYNTAX_NAMED_TYPE, // the generic arguments
    SYNTAX_TUPLE_TYPE,
    SYNTAX_ARRAY_TYPE,  // element, length
    SYNTAX_STRING_TYPE, // length
    SYNTAX_SLICE_TYPE,
    SYNTAX_REFERENCE_TYPE,

    SYNTAX_BINDER, // declares `variable`
    SYNTAX_TUPLE_PATTERN,
    SYNTAX_STRUCT_PATTERN,  // patterns with labels
    SYNTAX_VARIANT_PATTERN, // the payload, if any
    SYNTAX_ALTERNATIVES,

    SYNTAX_NUMBER, // `name` is the whole literal
    SYNTAX_BOOL,
    SYNTAX_STRING,
    SYNTAX_LOCAL,   // names `variable`
    SYNTAX_PATH,    // a constant, a configurable or a variant
    SYNTAX_STORAGE, // `storage` or `storage::namespace`
    SYNTAX_CALL,    // the arguments
    SYNTAX_METHOD,  // the receiver, then the arguments
    SYNTAX_FIELD,
    SYNTAX_INDEX,
    SYNTAX_STRUCT, // values with labels
    SYNTAX_TUPLE,
    SYNTAX_ARRAY,
    SYNTAX_REPEAT, // element, length
    SYNTAX_UNARY,  // `name` is the operator, as for the next two
    SYNTAX_BINARY,
    SYNTAX_ASSIGN,
    SYNTAX_ASM, // the registers' initial values
    SYNTAX_BLOCK,
    SYNTAX_LET,   // value, pattern
    SYNTAX_IF,    // condition, then, else if there is one
    SYNTAX_MATCH, // the value, then the arms. Also `if let`
    SYNTAX_ARM,   // pattern, value
    SYNTAX_WHILE, // condition, body
    SYNTAX_FOR,   // iterator, pattern, body
    SYNTAX_RETURN,
    SYNTAX_LEAVE, // break, continue or panic
};

struct syntax_variable {
    const char *name;
    uint32_t index;                              // in its function
    uint32_t name_start;                         // byte offsets, like the next four
    uint32_t declaration_start, declaration_end; // the `let`, the arm, the `for` or the parameter
    uint32_t scope_start, scope_end;
    const struct syntax *type; // of a parameter; NULL for `self`
    bool is_mutable;
    bool is_reference; // `ref mut`
    bool escapes;      // its address is taken, so it may change with no assignment in sight
    struct syntax_variable *shadowed;
};

struct syntax {
    enum syntax_kind kind;
    uint32_t id; // counts from 0 in each function
    uint32_t start, end;
    uint32_t height;
    const char *name;        // the last segment of a path
    const char *qualifier;   // the segment before it, or NULL
    const char *root;        // the first segment
    const char *label;       // the field that this is the value or the pattern of
    struct syntax *type;     // an annotation, an asm block's result, or the `Vec::<T>` of a path
    struct syntax *generics; // what follows the name in `::<...>`
    struct syntax *child, *next;
    struct syntax_variable *variable;
    bool has_value; // a block that ends in an expression
    bool has_break; // a loop
};

#define SYNTAX_FOR_EACH(node, first)                                                               \
    for (const struct syntax *(node) = (first); node; (node) = (node)->next)

struct syntax_function {
    struct syntax *result; // NULL for ()
    struct syntax *body;   // NULL until it is asked for
    GPtrArray *variables;  // struct syntax_variable, the parameters first
    uint32_t parameter_count;
    uint32_t node_count;
    uint32_t first_token, end_token; // of the body
    // By token from `first_token`: the call whose name or operator holds it, and the local that it
    // is.
    struct syntax **node_at;
    bool returns_early;
    bool is_partial; // some of the body was not understood, so assignments may have been missed
};

// Reads the signature whose parameter list opens at token `parameters`.
struct syntax_function *syntax_read_signature(struct arena *arena, const struct sway_tokens *tokens,
                                              uint32_t parameters);

// Reads the body too, if it has not been read.
void syntax_read_body(struct arena *arena, const struct sway_tokens *tokens,
                      struct syntax_function *function);

// Reads the expression from `token` up to the next `;`.
struct syntax *syntax_read_value(struct arena *arena, const struct sway_tokens *tokens,
                                 uint32_t token);

// The call or the local at byte `offset`, or NULL.
const struct syntax *syntax_node_at(const struct syntax_function *function,
                                    const struct sway_tokens *tokens, uint32_t offset);

static inline struct syntax_variable *syntax_variable(const struct syntax_function *function,
                                                      uint32_t index)
{
    return function->variables->pdata[index];
}

static inline bool syntax_is(const struct syntax *node, const char *name)
{
    return node->name && g_str_equal(node->name, name);
}

// Whether a call is really an intrinsic or a variant, neither of which changes its arguments.
static inline bool syntax_names_no_function(const struct syntax *call)
{
    return call->kind == SYNTAX_CALL &&
           (g_ascii_isupper(*call->name) || g_str_has_prefix(call->name, "__"));
}

// Whether a path goes through a type, as `Self::MAX` does, and not only through modules.
static inline bool syntax_is_associated(const struct syntax *path)
{
    return path->qualifier && (!g_ascii_islower(*path->qualifier) ||
                               (path->qualifier[0] == 'u' && g_ascii_isdigit(path->qualifier[1])));
}
