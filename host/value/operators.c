// Arithmetic, comparison and logic.
#include "host/value/evaluator.h"
#include "host/value/number.h"

enum { WIDE_BITS = 256, COMPARISON_MAX_PARTS = 1 << 18 };

bool evaluate_operands(struct evaluator *evaluator, const struct expression_node *node,
                       struct value **left, struct value **right)
{
    if (node_needs_type(evaluator, node->left) && !node_needs_type(evaluator, node->right)) {
        *right = evaluate_receiver(evaluator, node->right);
        *left = *right ? evaluate(evaluator, node->left, (*right)->shape) : NULL;
        return *left != NULL;
    }
    *left = evaluate_receiver(evaluator, node->left);
    *right = value_past_references(*left ? evaluate(evaluator, node->right, (*left)->shape) : NULL);
    return *right != NULL;
}

// Padding and spare capacity hold anything, so values are compared part by part.
struct value_comparison {
    bool differs;
    size_t parts;
    GError *failure;
};

static bool compare(struct value_comparison *comparison, struct value *left, struct value *right);

static bool compare_elements(struct value_comparison *comparison, struct value *left,
                             struct value *right)
{
    struct elements a, b;
    if (!value_elements(left, &a, &comparison->failure) ||
        !value_elements(right, &b, &comparison->failure))
        return false;
    comparison->differs = a.count != b.count;
    for (uint64_t i = 0; i < a.count && !comparison->differs; i++) {
        if (!compare(comparison, value_element(left, &a, i), value_element(right, &b, i)))
            return false;
    }
    return true;
}

static bool is_scalar(const struct shape *shape)
{
    return shape_is_number(shape) || shape->kind == TYPE_BOOL || shape->kind == TYPE_REFERENCE;
}

static bool are_comparable(const struct shape *left, const struct shape *right)
{
    if (shape_is_number(left) || shape_has_elements(left))
        return shape_is_number(left) ? shape_is_number(right) : shape_has_elements(right);
    return left->kind == right->kind && left->kind != TYPE_OPAQUE &&
           left->role != ROLE_STORAGE_MAP && left->member_count == right->member_count &&
           (left->kind == TYPE_TUPLE || g_str_equal(left->name, right->name));
}

static bool compare(struct value_comparison *comparison, struct value *left, struct value *right)
{
    const struct shape *shape = left->shape;
    GError **failure = &comparison->failure;
    if (++comparison->parts > COMPARISON_MAX_PARTS)
        return error_fail(failure, "the values have more parts than the limit of %d",
                          COMPARISON_MAX_PARTS);
    if (!are_comparable(shape, right->shape))
        return error_fail(failure, "cannot compare %s with %s", shape->name, right->shape->name);
    if (shape_has_elements(shape))
        return compare_elements(comparison, left, right);
    if (is_scalar(shape)) {
        NUMBER(a);
        NUMBER(b);
        if (!number_read(left, a, failure) || !number_read(right, b, failure))
            return false;
        comparison->differs = mpz_cmp(a, b) != 0;
        return true;
    }
    if (shape->kind == TYPE_ENUM) {
        const struct shape_member *a, *b;
        if (!value_variant(left, &a, failure) || !value_variant(right, &b, failure))
            return false;
        comparison->differs = a - shape->members != b - right->shape->members;
        return comparison->differs ||
               compare(comparison, value_member(left, a), value_member(right, b));
    }
    for (uint32_t i = 0; i < shape->member_count && !comparison->differs; i++) {
        if (!compare(comparison, value_member(left, &shape->members[i]),
                     value_member(right, &right->shape->members[i])))
            return false;
    }
    return true;
}

static struct value *evaluate_equality(struct evaluator *evaluator,
                                       const struct expression_node *node, struct value *left,
                                       struct value *right)
{
    if (!are_comparable(left->shape, right->shape))
        return evaluator_fail(evaluator, node, "cannot compare %s with %s", left->shape->name,
                              right->shape->name);
    // A comparison may visit many parts. A context of their own frees them right after it.
    g_autoptr(value_context) scratch = value_context_create(&evaluator->context->frame);
    scratch->has_target = evaluator->context->has_target;
    scratch->inputs = evaluator->context->inputs;
    struct value_comparison comparison = {0};
    if (compare(&comparison, value_create(scratch, left->shape, left->place),
                value_create(scratch, right->shape, right->place)))
        return value_from_word(evaluator->context, &shape_bool,
                               comparison.differs == (node->operator_kind == OPERATOR_UNEQUAL));
    g_autoptr(GError) failure = comparison.failure;
    if (comparison.parts > COMPARISON_MAX_PARTS)
        return evaluator_fail(evaluator, node, "%s", failure->message);
    return value_unknown(evaluator->context, &shape_bool, failure->message);
}

static bool holds(enum operator_kind kind, int order)
{
    return kind == OPERATOR_LESS      ? order < 0
           : kind == OPERATOR_GREATER ? order > 0
           : kind == OPERATOR_AT_MOST ? order <= 0
                                      : order >= 0;
}

// Leaves the result in `a`. Shifts drop the bits that leave the type, as the VM's do.
static void calculate(enum operator_kind kind, mpz_ptr a, mpz_srcptr b, unsigned bits)
{
    // A count above 256 changes nothing more: a shift gives 0, and a power 0, 1 or an overflow.
    unsigned long times = mpz_cmp_ui(b, WIDE_BITS) > 0 ? WIDE_BITS + 1 : mpz_get_ui(b);
    static void (*const functions[])(mpz_ptr, mpz_srcptr, mpz_srcptr) = {
        [OPERATOR_OR] = mpz_ior,        [OPERATOR_XOR] = mpz_xor,
        [OPERATOR_AND] = mpz_and,       [OPERATOR_ADD] = mpz_add,
        [OPERATOR_SUBTRACT] = mpz_sub,  [OPERATOR_MULTIPLY] = mpz_mul,
        [OPERATOR_DIVIDE] = mpz_tdiv_q, [OPERATOR_REMAINDER] = mpz_tdiv_r,
    };
    if (kind == OPERATOR_SHIFT_LEFT) {
        mpz_mul_2exp(a, a, times);
        mpz_tdiv_r_2exp(a, a, bits);
    } else if (kind == OPERATOR_SHIFT_RIGHT) {
        mpz_tdiv_q_2exp(a, a, times);
    } else if (kind == OPERATOR_POWER) {
        mpz_pow_ui(a, a, times);
    } else if (kind < G_N_ELEMENTS(functions) && functions[kind]) {
        functions[kind](a, a, b);
    } else {
        mpz_set_ui(a, holds(kind, mpz_cmp(a, b)));
    }
}

static const struct shape *result_shape(enum operator_kind kind, const struct shape *left,
                                        const struct shape *right)
{
    if (operator_compares(kind) || left->kind == TYPE_BOOL)
        return &shape_bool;
    if (left->kind == TYPE_B256 || left->kind == TYPE_RAW_POINTER)
        return left->size >= right->size ? left : &shape_u256;
    uint32_t size = MAX(left->size, right->size);
    return size == WIDE_SIZE ? &shape_u256 : size == shape_u128.size ? &shape_u128 : &shape_u64;
}

static bool is_narrow(const struct shape *shape)
{
    return shape->kind == TYPE_UNSIGNED && number_bits(shape) < 64;
}

static bool goes_with(const struct shape *narrow, const struct expression_node *node,
                      struct value *value)
{
    if (node->kind != NODE_NUMBER || value->shape != &shape_u64)
        return is_narrow(value->shape) && number_bits(value->shape) == number_bits(narrow);
    NUMBER(literal);
    return number_read(value, literal, NULL) && mpz_sizeinbase(literal, 2) <= number_bits(narrow);
}

// The type of the result in Sway if that is u8, u16 or u32, or else NULL. It decides which bits
// `<<` drops and `!` flips.
static const struct shape *narrow_shape(const struct expression_node *node, struct value *left,
                                        struct value *right)
{
    enum operator_kind kind = node->operator_kind;
    if (operator_compares(kind))
        return NULL;
    if (kind == OPERATOR_SHIFT_LEFT || kind == OPERATOR_SHIFT_RIGHT)
        return is_narrow(left->shape) ? left->shape : NULL;
    if (is_narrow(left->shape) && goes_with(left->shape, node->right, right))
        return left->shape;
    return is_narrow(right->shape) && goes_with(right->shape, node->left, left) ? right->shape
                                                                                : NULL;
}

static struct value *evaluate_arithmetic(struct evaluator *evaluator,
                                         const struct expression_node *node, struct value *left,
                                         struct value *right)
{
    enum operator_kind kind = node->operator_kind;
    bool on_bools = left->shape->kind == TYPE_BOOL && right->shape->kind == TYPE_BOOL &&
                    kind >= OPERATOR_OR && kind <= OPERATOR_AND;
    if (!on_bools && (!shape_is_number(left->shape) || !shape_is_number(right->shape)))
        return evaluator_fail(evaluator, node, "this operator takes numbers, not %s and %s",
                              left->shape->name, right->shape->name);
    const struct shape *shape = result_shape(kind, left->shape, right->shape);
    const struct shape *narrow = narrow_shape(node, left, right);
    NUMBER(a);
    NUMBER(b);
    g_autoptr(GError) failure = NULL;
    if (!number_read(left, a, &failure) || !number_read(right, b, &failure))
        return value_unknown(evaluator->context, narrow ?: shape, failure->message);
    if ((kind == OPERATOR_DIVIDE || kind == OPERATOR_REMAINDER) && mpz_sgn(b) == 0)
        return evaluator_fail(evaluator, node, "division by zero");
    calculate(kind, a, b, number_bits(narrow ?: shape));
    // A result that overflows u8, u16 or u32 is given as a u64, since it is still worth seeing.
    struct value *result = narrow ? number_to_value(evaluator->context, narrow, a) : NULL;
    result = result ?: number_to_value(evaluator->context, shape, a);
    if (!result)
        return evaluator_fail(evaluator, node, "the result %s %s",
                              mpz_sgn(a) < 0 ? "is negative, which does not fit in" : "overflows",
                              shape->name);
    return result;
}

static struct value *evaluate_logic(struct evaluator *evaluator, const struct expression_node *node)
{
    struct value *left = evaluate_as(evaluator, node->left, &shape_bool);
    if (!left)
        return NULL;
    NUMBER(truth);
    g_autoptr(GError) failure = NULL;
    bool is_known = number_read(left, truth, &failure);
    bool deciding = node->operator_kind == OPERATOR_OR_ELSE;
    if (is_known && (mpz_sgn(truth) != 0) == deciding)
        return value_from_word(evaluator->context, &shape_bool, deciding);
    struct value *right = evaluate_as(evaluator, node->right, &shape_bool);
    if (!right)
        return NULL;
    if (!is_known || !number_read(right, truth, &failure))
        return value_unknown(evaluator->context, &shape_bool, failure->message);
    return value_from_word(evaluator->context, &shape_bool, mpz_sgn(truth) != 0);
}

struct value *evaluate_binary(struct evaluator *evaluator, const struct expression_node *node)
{
    enum operator_kind kind = node->operator_kind;
    if (kind == OPERATOR_AND_THEN || kind == OPERATOR_OR_ELSE)
        return evaluate_logic(evaluator, node);
    struct value *left, *right;
    if (!evaluate_operands(evaluator, node, &left, &right))
        return NULL;
    // A variable that was optimized out may have lost its type too.
    struct value *untyped = left->shape->kind == TYPE_OPAQUE ? left : right;
    if (untyped->shape->kind == TYPE_OPAQUE && !value_is_known(untyped))
        return value_unknown(evaluator->context,
                             operator_compares(kind) ? &shape_bool : untyped->shape,
                             untyped->place.reason);
    if (kind == OPERATOR_EQUAL || kind == OPERATOR_UNEQUAL)
        return evaluate_equality(evaluator, node, left, right);
    return evaluate_arithmetic(evaluator, node, left, right);
}

struct value *evaluate_not(struct evaluator *evaluator, const struct expression_node *node)
{
    struct value *operand = evaluate_receiver(evaluator, node->left);
    if (!operand)
        return NULL;
    const struct shape *shape = operand->shape;
    if (shape->kind == TYPE_OPAQUE && !value_is_known(operand))
        return operand;
    if (shape->kind != TYPE_BOOL && !shape_is_number(shape))
        return evaluator_fail(evaluator, node, "`!` takes a bool or a number, not %s", shape->name);
    NUMBER(number);
    g_autoptr(GError) failure = NULL;
    if (!number_read(operand, number, &failure))
        return value_unknown(evaluator->context, shape, failure->message);
    mpz_com(number, number);
    mpz_fdiv_r_2exp(number, number, shape->kind == TYPE_BOOL ? 1 : number_bits(shape));
    return number_to_value(evaluator->context, shape, number);
}
