// Sway's types, patterns and expressions as trees, in as much detail as finding variables takes.
// The source has compiled, so the parser reports nothing: what it cannot read becomes SYNTAX_OTHER.
#pragma once

#include "host/forc/syntax/lexer.h"

enum { SYNTAX_DEPTH_LIMIT = 400 };

// Generated code calls the methods of a contract by their names after this.
#define SYNTAX_ENTRY_PREFIX "__contract_entry_"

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
    uint16_t height;
    bool has_value;     // a block that ends in an expression
    const char *callee; // of a call or an operator, as the outline interns it; NULL if it has none
    const char *name;   // the last segment of a path
    const char *qualifier;   // the segment before it, or NULL
    const char *root;        // the first segment
    const char *label;       // the field that this is the value or the pattern of
    struct syntax *type;     // an annotation, an asm block's result, or the `Vec::<T>` of a path
    struct syntax *generics; // what follows the name in `::<...>`
    struct syntax *child, *next;
    struct syntax_variable *variable;
};

#define SYNTAX_FOR_EACH(node, first)                                                               \
    for (const struct syntax *(node) = (first); node; (node) = (node)->next)

struct syntax_function {
    struct syntax *result; // NULL for ()
    struct syntax *body;   // NULL until the module is outlined
    GPtrArray *variables;  // struct syntax_variable, the parameters first
    uint32_t parameter_count;
    uint32_t node_count;
    uint32_t first_token; // of the body
    // By token from `first_token`: the call whose name or operator holds it, and the local that it
    // is.
    struct syntax **node_at;
    bool returns_early;
    bool is_partial; // some of the body was not understood, so assignments may have been missed
};

static inline struct syntax_variable *syntax_variable(const struct syntax_function *function,
                                                      uint32_t index)
{
    return function->variables->pdata[index];
}

static inline bool syntax_is(const struct syntax *node, const char *name)
{
    return node->name && *node->name == *name && strcmp(node->name, name) == 0;
}

// Whether a call is really an intrinsic or a variant, neither of which changes its arguments.
static inline bool syntax_names_no_function(const struct syntax *call)
{
    return call->kind == SYNTAX_CALL &&
           (g_ascii_isupper(*call->name) || (g_str_has_prefix(call->name, "__") &&
                                             !g_str_has_prefix(call->name, SYNTAX_ENTRY_PREFIX)));
}

static inline bool syntax_is_abi_cast(const struct syntax *call)
{
    return call->kind == SYNTAX_CALL && !call->qualifier && syntax_is(call, "abi");
}

// The child that holds a byte, or NULL.
static inline const struct syntax *syntax_child_at(const struct syntax *node, uint32_t at)
{
    for (node = node->child; node && (node->end <= at || node->start > at);)
        node = node->next;
    return node;
}

static inline uint32_t syntax_child_count(const struct syntax *node)
{
    uint32_t count = 0;
    SYNTAX_FOR_EACH (child, node->child)
        count++;
    return count;
}

// The variable that a place such as `a.b[c]` is part of, or NULL.
static inline struct syntax_variable *syntax_place_variable(const struct syntax *place)
{
    while (place && (place->kind == SYNTAX_FIELD || place->kind == SYNTAX_INDEX))
        place = place->child;
    return place && place->kind == SYNTAX_LOCAL ? place->variable : NULL;
}

// Whether a path goes through a type, as `Self::MAX` does, and not only through modules.
static inline bool syntax_is_associated(const struct syntax *path)
{
    return path->qualifier && (!g_ascii_islower(*path->qualifier) ||
                               (path->qualifier[0] == 'u' && g_ascii_isdigit(path->qualifier[1])));
}
