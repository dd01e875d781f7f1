// A parsed expression.
#pragma once

#include "host/model/shape.h"
#include "host/value/expression.h"

enum node_kind {
    NODE_NUMBER,   // `name` as written; `bytes` in the `shape` that its suffix or size gives
    NODE_BYTES,    // `name`, which is hex with no digits, or with more than a number can have
    NODE_BOOL,     // `name`
    NODE_STRING,   // `length` `bytes`
    NODE_NAME,     // `name`, which may be a path
    NODE_REGISTER, // `name`
    NODE_FIELD,    // `left`.`name`
    NODE_INDEX,    // `left`[`right`]
    NODE_METHOD,   // `left`.`name`(`items`)
    NODE_CALL,     // `name`(`items`)
    NODE_STRUCT,   // `name` { `items` }, each with a `label`; the name may be ""
    NODE_TUPLE,
    NODE_ARRAY, // [`items`], or [`items`; `right`]
    NODE_NOT,
    NODE_DEREFERENCE,
    NODE_ADDRESS,
    NODE_BINARY,
    NODE_ASSIGN, // `left` `operator`= `right`
};

enum operator_kind {
    OPERATOR_NONE,
    OPERATOR_OR_ELSE,
    OPERATOR_AND_THEN,
    OPERATOR_EQUAL,
    OPERATOR_UNEQUAL,
    OPERATOR_AT_MOST,
    OPERATOR_AT_LEAST,
    OPERATOR_LESS,
    OPERATOR_GREATER,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_AND,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_POWER,
};

static inline bool operator_compares(enum operator_kind operator_kind)
{
    return operator_kind >= OPERATOR_EQUAL && operator_kind <= OPERATOR_GREATER;
}

struct expression_node {
    enum node_kind kind;
    enum operator_kind operator_kind;
    uint32_t start, end; // in the text
    uint32_t focus;      // where a message points: at the operator or the name
    unsigned height;
    const char *name;
    const char *label;
    const uint8_t *bytes;
    uint32_t length;
    const struct shape *shape;
    struct expression_node *left, *right;
    struct expression_node *items, *next;
    uint32_t item_count;
};

struct expression {
    struct arena *arena;
    const char *text;
    struct expression_node *root;
};

// Sets an error that shows the expression with a caret at byte `offset`. Returns NULL.
void *expression_fail(const struct expression *expression, uint32_t offset, GError **error,
                      const char *format, ...) G_GNUC_PRINTF(4, 5);

// As expression_parse, for a text of any length.
struct expression *expression_parse_unlimited(const char *text, GError **error);
