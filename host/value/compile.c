// Conditions as the agent's expression code.
//
// The evaluator, run with no program, supplies each node's type and folds what is constant. Where
// the host would report a mistake (an overflow, an index out of bounds, another variant), the code
// divides by zero, which the agent takes for a fault and stops.
#include "common/bytes.h"
#include "common/opcode.h"
#include "host/link/expression.h"
#include "host/value/evaluator.h"
#include "host/value/number.h"
#include "host/value/storage.h"

struct compiler {
    struct evaluator evaluator;
    struct link_expression *code;
    const struct value_frame *pinned; // whose registers stand for the live ones, or NULL
};

static bool emit_word(struct compiler *compiler, const struct expression_node *node);
static bool emit_address(struct compiler *compiler, const struct expression_node *node);

static void emit_with(struct compiler *compiler, enum fueldbg_op op, uint64_t constant)
{
    if (op == FUELDBG_OP_ADD && constant == 0)
        return;
    link_expression_const(compiler->code, constant);
    link_expression_binary(compiler->code, op);
}

// Pops a truth value, and faults unless it is 1.
static void emit_require(struct compiler *compiler)
{
    link_expression_binary(compiler->code, FUELDBG_OP_DIV);
}

static const struct shape *shape_of(struct compiler *compiler, const struct expression_node *node)
{
    struct value *value = evaluate(&compiler->evaluator, node, NULL);
    return value ? value->shape : NULL;
}

static const struct location *location_of(struct compiler *compiler,
                                          const struct expression_node *node)
{
    const struct location *location = NULL;
    if (node->kind == NODE_NAME)
        context_find(compiler->evaluator.context, node->name, &location);
    return location;
}

// Pushes the address of what the node is, or refers to, and returns the type there.
static const struct shape *emit_receiver(struct compiler *compiler,
                                         const struct expression_node *node)
{
    const struct shape *shape = shape_of(compiler, node);
    if (!shape || shape->kind != TYPE_REFERENCE)
        return shape && emit_address(compiler, node) ? shape : NULL;
    if (!emit_word(compiler, node))
        return NULL;
    for (shape = shape->element; shape->kind == TYPE_REFERENCE; shape = shape->element)
        link_expression_load(compiler->code, WORD_SIZE);
    return shape;
}

// With an enum's address on top, replaces it by whether it holds the variant.
static void emit_holds(struct compiler *compiler, const struct shape *shape,
                       const struct shape_member *variant)
{
    link_expression_load(compiler->code, WORD_SIZE);
    emit_with(compiler, FUELDBG_OP_EQ, (uint64_t)(variant - shape->members));
}

static bool emit_member(struct compiler *compiler, const struct expression_node *base,
                        const char *name)
{
    const struct shape *shape = emit_receiver(compiler, base);
    const struct shape_member *member = shape ? shape_find_member(shape, name) : NULL;
    if (!member)
        return false;
    if (shape->kind == TYPE_ENUM) {
        link_expression_pick(compiler->code, 0);
        emit_holds(compiler, shape, member);
        emit_require(compiler);
    }
    emit_with(compiler, FUELDBG_OP_ADD, member->offset);
    return true;
}

static bool emit_unwrapped(struct compiler *compiler, const struct expression_node *node)
{
    const struct shape *shape = shape_of(compiler, node);
    if (!shape || shape->kind == TYPE_REFERENCE)
        return false;
    // In `list.get(i).unwrap()`, the receiver is already the element and not an Option.
    return shape_is_optional(shape) ? emit_member(compiler, node, shape_unwrapped(shape)->name)
                                    : emit_address(compiler, node);
}

static bool emit_length(struct compiler *compiler, const struct expression_node *node)
{
    const struct shape *shape = emit_receiver(compiler, node);
    if (!shape || shape->size == 0 || shape->role == ROLE_STORAGE_KEY)
        return false;
    if (shape->kind == TYPE_ARRAY || shape->kind == TYPE_STRING_ARRAY) {
        emit_with(compiler, FUELDBG_OP_MUL, 0);
        emit_with(compiler, FUELDBG_OP_ADD, shape->count);
        return true;
    }
    emit_with(compiler, FUELDBG_OP_ADD,
              shape->kind == TYPE_STRUCT ? VEC_LENGTH_OFFSET : SLICE_LENGTH_OFFSET);
    link_expression_load(compiler->code, WORD_SIZE);
    return true;
}

static bool emit_element(struct compiler *compiler, const struct expression_node *base,
                         const struct expression_node *index)
{
    const struct shape *shape = emit_receiver(compiler, base);
    if (!shape || !shape_is_sequence(shape))
        return false;
    if (shape->kind != TYPE_ARRAY)
        link_expression_load(compiler->code, WORD_SIZE);
    if (!emit_word(compiler, index))
        return false;
    link_expression_pick(compiler->code, 0);
    if (!emit_length(compiler, base))
        return false;
    link_expression_binary(compiler->code, FUELDBG_OP_LT);
    emit_require(compiler);
    emit_with(compiler, FUELDBG_OP_MUL, shape->element->size);
    link_expression_binary(compiler->code, FUELDBG_OP_ADD);
    return true;
}

static bool emit_address(struct compiler *compiler, const struct expression_node *node)
{
    const struct location *location = location_of(compiler, node);
    if (compiler->code->too_complex)
        return false;
    if (location && (location->kind == LOCATION_MEMORY || location->kind == LOCATION_INDIRECT)) {
        if (!compiler->pinned)
            link_expression_register(compiler->code, location->base_register);
        else if (compiler->pinned->known_registers >> location->base_register & 1)
            link_expression_const(compiler->code,
                                  compiler->pinned->registers[location->base_register]);
        else
            return false;
        emit_with(compiler, FUELDBG_OP_ADD, location->offset);
        if (location->kind == LOCATION_INDIRECT) {
            link_expression_load(compiler->code, WORD_SIZE);
            emit_with(compiler, FUELDBG_OP_ADD, location->operand);
        }
        return true;
    }
    switch (node->kind) {
    case NODE_FIELD:
        return emit_member(compiler, node->left, node->name);
    case NODE_INDEX:
        return emit_element(compiler, node->left, node->right);
    case NODE_DEREFERENCE:
        return emit_word(compiler, node->left);
    case NODE_METHOD:
        if (g_str_equal(node->name, "unwrap"))
            return emit_unwrapped(compiler, node->left);
        return g_str_equal(node->name, "get") && emit_element(compiler, node->left, node->items);
    default:
        return false;
    }
}

// A proxy may run the same code on its own storage. This then divides the word on top by zero, and
// the fault leaves the condition to the host.
static void emit_contract_check(struct compiler *compiler, const uint8_t *contract)
{
    link_expression_register(compiler->code, REG_FP);
    link_expression_load(compiler->code, WORD_SIZE);
    emit_with(compiler, FUELDBG_OP_EQ, load_be64(contract));
    link_expression_binary(compiler->code, FUELDBG_OP_DIV);
}

// Pushes `size` bytes at `offset` in the value, which the evaluator made of `node`.
static bool emit_part(struct compiler *compiler, const struct expression_node *node,
                      struct value *value, uint64_t offset, unsigned size)
{
    const uint8_t *contract = compiler->evaluator.context->frame.site.storage_contract;
    if (value_is_computed(value)) {
        uint8_t word[WORD_SIZE] = {0};
        if (!value_read(value, offset, size, word + WORD_SIZE - size, NULL))
            return false;
        link_expression_const(compiler->code, load_be64(word));
        return true;
    }
    if (value->place.kind == PLACE_STORAGE) {
        if (!contract || value->place.storage->is_guessed)
            return false;
        uint8_t key[VALUE_ID_SIZE];
        offset += value->place.address;
        storage_slot_after(value->place.storage->slot, offset / WIDE_SIZE, key);
        link_expression_const(compiler->code, offset % WIDE_SIZE);
        if (!compiler->pinned)
            emit_contract_check(compiler, contract);
        link_expression_slot(compiler->code, contract, key, size);
        return true;
    }
    if (!(value->shape->kind == TYPE_REFERENCE ? emit_address(compiler, node)
                                               : emit_receiver(compiler, node) != NULL))
        return false;
    emit_with(compiler, FUELDBG_OP_ADD, offset);
    link_expression_load(compiler->code, size);
    return true;
}

// Compares a b256, a u256 or a simple enum word by word. False for other types, where padding or
// pointers would make that differ from the host's comparison.
static bool emit_wide_equality(struct compiler *compiler, const struct expression_node *node,
                               struct value *left, struct value *right)
{
    const struct shape *shape = left->shape;
    uint64_t start = 0, end = WIDE_SIZE;
    if (shape_is_number(shape)) {
        if (value_is_computed(right))
            right = convert_value(&compiler->evaluator, node, right, shape);
        if (!right || shape->size != WIDE_SIZE || right->shape->size != WIDE_SIZE)
            return false;
    } else {
        const struct shape_member *variant;
        struct value *constant = value_is_computed(right) ? right : left;
        if (shape->kind != TYPE_ENUM || !value_variant(constant, &variant, NULL) ||
            (variant->shape->size > 0 && !shape_is_number(variant->shape)) ||
            variant->shape->size % WORD_SIZE != 0)
            return false;
        start = variant->offset;
        end = start + variant->shape->size;
    }
    // The first word is a number's own, or the tag.
    for (uint64_t at = 0; at == 0 || at < end; at = MAX(at + WORD_SIZE, start)) {
        if (!emit_part(compiler, node->left, left, at, WORD_SIZE) ||
            !emit_part(compiler, node->right, right, at, WORD_SIZE))
            return false;
        link_expression_binary(compiler->code, FUELDBG_OP_EQ);
        if (at > 0)
            link_expression_binary(compiler->code, FUELDBG_OP_AND);
    }
    if (node->operator_kind == OPERATOR_UNEQUAL)
        link_expression_not(compiler->code);
    return true;
}

// With both operands on the stack, faults if the operation would leave 64 bits.
static void emit_overflow_check(struct compiler *compiler, enum operator_kind kind)
{
    struct link_expression *code = compiler->code;
    link_expression_pick(code, 1);
    if (kind == OPERATOR_SUBTRACT) {
        link_expression_pick(code, 1);
        link_expression_binary(code, FUELDBG_OP_LT);
    } else {
        // a > MAX - b, or a > MAX / b with a zero b taken as 1.
        link_expression_const(code, UINT64_MAX);
        link_expression_pick(code, 2);
        if (kind == OPERATOR_MULTIPLY) {
            link_expression_pick(code, 0);
            link_expression_not(code);
            link_expression_binary(code, FUELDBG_OP_OR);
        }
        link_expression_binary(code, kind == OPERATOR_ADD ? FUELDBG_OP_SUB : FUELDBG_OP_DIV);
        link_expression_binary(code, FUELDBG_OP_GT);
    }
    link_expression_not(code);
    emit_require(compiler);
}

// Operators look through references.
static bool emit_operand(struct compiler *compiler, const struct expression_node *node)
{
    const struct shape *shape = shape_of(compiler, node);
    if (!shape || shape->kind != TYPE_REFERENCE)
        return emit_word(compiler, node);
    shape = emit_receiver(compiler, node);
    if (!shape || shape->size > WORD_SIZE || !(shape_is_number(shape) || shape->kind == TYPE_BOOL))
        return false;
    link_expression_load(compiler->code, shape->size);
    return true;
}

static bool emit_binary(struct compiler *compiler, const struct expression_node *node)
{
    static const enum fueldbg_op ops[] = {
        [OPERATOR_OR_ELSE] = FUELDBG_OP_OR_ELSE, [OPERATOR_AND_THEN] = FUELDBG_OP_AND_THEN,
        [OPERATOR_EQUAL] = FUELDBG_OP_EQ,        [OPERATOR_UNEQUAL] = FUELDBG_OP_EQ,
        [OPERATOR_AT_MOST] = FUELDBG_OP_GT,      [OPERATOR_AT_LEAST] = FUELDBG_OP_LT,
        [OPERATOR_LESS] = FUELDBG_OP_LT,         [OPERATOR_GREATER] = FUELDBG_OP_GT,
        [OPERATOR_OR] = FUELDBG_OP_OR,           [OPERATOR_XOR] = FUELDBG_OP_XOR,
        [OPERATOR_AND] = FUELDBG_OP_AND,         [OPERATOR_SHIFT_LEFT] = FUELDBG_OP_SHL,
        [OPERATOR_SHIFT_RIGHT] = FUELDBG_OP_SHR, [OPERATOR_ADD] = FUELDBG_OP_ADD,
        [OPERATOR_SUBTRACT] = FUELDBG_OP_SUB,    [OPERATOR_MULTIPLY] = FUELDBG_OP_MUL,
        [OPERATOR_DIVIDE] = FUELDBG_OP_DIV,      [OPERATOR_REMAINDER] = FUELDBG_OP_MOD,
    };
    enum operator_kind kind = node->operator_kind;
    if (kind == OPERATOR_AND_THEN || kind == OPERATOR_OR_ELSE) {
        if (!emit_word(compiler, node->left))
            return false;
        size_t branch = link_expression_branch(compiler->code, ops[kind]);
        bool is_emitted = emit_word(compiler, node->right);
        link_expression_join(compiler->code, branch);
        return is_emitted;
    }
    struct value *left, *right;
    if (kind == OPERATOR_POWER || !evaluate_operands(&compiler->evaluator, node, &left, &right))
        return false;
    bool is_word = left->shape->size <= WORD_SIZE && left->shape->kind != TYPE_ENUM;
    if (!is_word && (kind == OPERATOR_EQUAL || kind == OPERATOR_UNEQUAL))
        return emit_wide_equality(compiler, node, left, right);
    if (!emit_operand(compiler, node->left) || !emit_operand(compiler, node->right))
        return false;
    if (kind == OPERATOR_ADD || kind == OPERATOR_SUBTRACT || kind == OPERATOR_MULTIPLY)
        emit_overflow_check(compiler, kind);
    link_expression_binary(compiler->code, ops[kind]);
    if (kind == OPERATOR_UNEQUAL || kind == OPERATOR_AT_MOST || kind == OPERATOR_AT_LEAST)
        link_expression_not(compiler->code);
    return true;
}

static bool emit_method(struct compiler *compiler, const struct expression_node *node)
{
    if (g_str_equal(node->name, "as_u64"))
        return emit_operand(compiler, node->left);
    if (g_str_equal(node->name, "len") || g_str_equal(node->name, "is_empty")) {
        if (!emit_length(compiler, node->left))
            return false;
        if (node->name[0] == 'i')
            link_expression_not(compiler->code);
        return true;
    }
    // is_some, is_none, is_ok and is_err name their variants.
    const struct shape *shape = emit_receiver(compiler, node->left);
    for (uint32_t i = 0; shape && shape_is_optional(shape) && i < shape->member_count; i++) {
        if (g_ascii_strcasecmp(shape->members[i].name, node->name + strlen("is_")) == 0) {
            emit_holds(compiler, shape, &shape->members[i]);
            return true;
        }
    }
    return false;
}

static bool emit_word(struct compiler *compiler, const struct expression_node *node)
{
    struct value *value = evaluate(&compiler->evaluator, node, NULL);
    const struct shape *shape = value ? value->shape : NULL;
    if (!shape || shape->size > WORD_SIZE ||
        !(shape_is_number(shape) || shape->kind == TYPE_BOOL || shape->kind == TYPE_REFERENCE))
        return false;
    if (value->place.kind != PLACE_UNKNOWN)
        return emit_part(compiler, node, value, 0, shape->size);

    const struct location *location = location_of(compiler, node);
    if (location && location->kind == LOCATION_REGISTER) {
        link_expression_register(compiler->code, location->base_register);
        return !compiler->pinned;
    }
    switch (node->kind) {
    case NODE_REGISTER:
        link_expression_register(compiler->code, (unsigned)register_from_name(node->name));
        return true;
    case NODE_BINARY:
        if (!emit_binary(compiler, node))
            return false;
        if (node->operator_kind == OPERATOR_SHIFT_LEFT && number_bits(shape) < 64)
            emit_with(compiler, FUELDBG_OP_AND, UINT64_MAX >> (64 - number_bits(shape)));
        return true;
    case NODE_ADDRESS:
        return emit_address(compiler, node->left);
    case NODE_NOT:
        if (!emit_operand(compiler, node->left))
            return false;
        emit_with(compiler, FUELDBG_OP_XOR,
                  shape->kind == TYPE_BOOL ? 1 : UINT64_MAX >> (64 - number_bits(shape)));
        return true;
    case NODE_METHOD:
        if (g_str_has_prefix(node->name, "is_") || g_str_equal(node->name, "len") ||
            g_str_equal(node->name, "as_u64"))
            return emit_method(compiler, node);
        break;
    default:
        break;
    }
    return emit_part(compiler, node, value, 0, shape->size);
}

static GBytes *compile(const struct expression *expression, const struct value_site *site,
                       const struct value_frame *pinned, GError **error)
{
    if (!expression_check(expression, site, error))
        return NULL;
    g_autoptr(value_context) context = value_context_for_site(site);
    struct link_expression code = {0};
    struct compiler compiler = {{expression, .context = context}, &code, pinned};
    GBytes *compiled = NULL;
    if (!expression_assigns(expression) && emit_word(&compiler, expression->root) &&
        !code.too_complex)
        compiled = g_bytes_new(code.code->data, code.code->len);
    link_expression_clear(&code);
    return compiled ? compiled : error_null(error, "the agent cannot evaluate this expression");
}

GBytes *expression_compile(const struct expression *expression, const struct value_site *site,
                           GError **error)
{
    return compile(expression, site, NULL, error);
}

GBytes *expression_compile_pinned(const struct expression *expression,
                                  const struct value_frame *frame, GError **error)
{
    struct value_site site = frame->site;
    if (frame->in_contract)
        site.storage_contract = frame->contract;
    return compile(expression, &site, frame, error);
}
