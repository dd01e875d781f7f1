// The parts of the evaluator. Each returns NULL for a mistake, with the error set. An operand that
// is not known is no mistake: it makes the result unknown, so types are checked all the same.
#pragma once

#include "host/value/internal.h"
#include "host/value/syntax.h"

struct evaluator {
    const struct expression *expression;
    struct value_context *context;
    GError **error;
    // The value is for the program, as an argument is. Numbers and ids must then be written as
    // their own type, so that an id that lost a digit is refused.
    bool is_input;
    uint64_t element_count; // of all the array literals so far
};

#define evaluator_fail(evaluator, node, ...)                                                       \
    (expression_fail((evaluator)->expression, (node)->focus, (evaluator)->error, __VA_ARGS__),     \
     error_no_pointer())

// evaluate.c

// `expected` gives literals their type, and may be NULL. The result need not have that type.
struct value *evaluate(struct evaluator *evaluator, const struct expression_node *node,
                       const struct shape *expected);
struct value *evaluate_name(struct evaluator *evaluator, const struct expression_node *node);
// Names a value, which may be NULL, after the node's text.
struct value *evaluator_label(struct evaluator *evaluator, const struct expression_node *node,
                              struct value *value);
// The field or variant of that name.
const struct shape_member *evaluator_need_member(struct evaluator *evaluator,
                                                 const struct expression_node *node,
                                                 const struct shape *shape, const char *name);
// Follows references, as Sway does before a field, an index or a method.
struct value *evaluate_receiver(struct evaluator *evaluator, const struct expression_node *node);
struct value *evaluate_index(struct evaluator *evaluator, struct value *base,
                             const struct expression_node *index);
// Fails with "`message`", and suggests `nearest` if there is one.
struct value *evaluator_fail_suggesting(struct evaluator *evaluator,
                                        const struct expression_node *node, const char *nearest,
                                        const char *format, ...) G_GNUC_PRINTF(4, 5);

// storage_names.c

// Whether the node is `storage`, `storage::SPACE` or either after `CONTRACT::`, and no variable.
bool names_storage(const struct evaluator *evaluator, const struct expression_node *node);
// `node` is a field of such a node.
struct value *evaluate_storage_field(struct evaluator *evaluator,
                                     const struct expression_node *node);
// Adds the names of the fields that can follow such a node.
void collect_storage_fields(struct evaluator *evaluator, const struct expression_node *node,
                            GPtrArray *names);
// The field named `field` or `SPACE::field`, or NULL. `table` may be NULL.
const struct variable *storage_declares(const struct variable_table *table, const char *name);

// literals.c

// Whether the node takes its type from its surroundings: `Some(1)`, `[1, 2]`, `Color::Red`.
bool node_needs_type(const struct evaluator *evaluator, const struct expression_node *node);
struct value *evaluate_literal(struct evaluator *evaluator, const struct expression_node *node,
                               const struct shape *expected);

// convert.c

// The result of both has exactly this type.
struct value *evaluate_as(struct evaluator *evaluator, const struct expression_node *node,
                          const struct shape *shape);
struct value *convert_value(struct evaluator *evaluator, const struct expression_node *node,
                            struct value *value, const struct shape *shape);

// operators.c

// The operands of a binary node, each typed with the help of the other.
bool evaluate_operands(struct evaluator *evaluator, const struct expression_node *node,
                       struct value **left, struct value **right);
// Also for the operator of `+=` and the like.
struct value *evaluate_binary(struct evaluator *evaluator, const struct expression_node *node);
struct value *evaluate_not(struct evaluator *evaluator, const struct expression_node *node);

// methods.c

struct value *evaluate_method(struct evaluator *evaluator, const struct expression_node *node);
// Adds the names of the methods that apply to the type.
void collect_method_names(const struct shape *shape, GPtrArray *names);

// functions.c

bool is_function_call(const struct expression_node *node);
struct value *evaluate_function_call(struct evaluator *evaluator,
                                     const struct expression_node *node);
// The id of the contract whose storage the frame uses.
struct value *value_of_this_contract(struct value_context *context, const struct shape *shape);
