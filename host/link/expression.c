#include "host/link/expression.h"

#include "common/bytes.h"

enum { JUMP_OPERAND_SIZE = 2 };

void link_expression_clear(struct link_expression *expression)
{
    g_clear_pointer(&expression->code, g_byte_array_unref);
    *expression = (struct link_expression){0};
}

struct fueldbg_bytes link_expression_bytes(const struct link_expression *expression)
{
    const GByteArray *code = expression->code;
    return code ? (struct fueldbg_bytes){code->data, code->len} : (struct fueldbg_bytes){0};
}

static void emit(struct link_expression *expression, const uint8_t *bytes, size_t size)
{
    if (!expression->code)
        expression->code = g_byte_array_new();
    g_byte_array_append(expression->code, bytes, (guint)size);
}

static void deepen(struct link_expression *expression, int words)
{
    expression->depth += words;
    expression->too_complex |= expression->depth > FUELDBG_EXPRESSION_DEPTH;
}

static void emit_op(struct link_expression *expression, enum fueldbg_op op, unsigned operand,
                    int words)
{
    emit(expression, (uint8_t[]){(uint8_t)op, (uint8_t)operand}, 2);
    deepen(expression, words);
}

void link_expression_const(struct link_expression *expression, uint64_t value)
{
    uint8_t bytes[8];
    store_be64(bytes, value);
    unsigned size = sizeof bytes;
    while (size > 0 && bytes[sizeof bytes - size] == 0)
        size--;
    emit_op(expression, FUELDBG_OP_CONST, size, 1);
    emit(expression, bytes + sizeof bytes - size, size);
}

void link_expression_register(struct link_expression *expression, unsigned index)
{
    emit_op(expression, FUELDBG_OP_REGISTER, index, 1);
}

void link_expression_load(struct link_expression *expression, unsigned size)
{
    emit_op(expression, FUELDBG_OP_LOAD, size, 0);
}

void link_expression_slot(struct link_expression *expression, const uint8_t *contract,
                          const uint8_t *key, unsigned size)
{
    emit_op(expression, FUELDBG_OP_SLOT, size, 0);
    emit(expression, contract, FUELDBG_ID_SIZE);
    emit(expression, key, FUELDBG_ID_SIZE);
}

void link_expression_pick(struct link_expression *expression, unsigned depth)
{
    emit_op(expression, FUELDBG_OP_PICK, depth, 1);
}

void link_expression_binary(struct link_expression *expression, enum fueldbg_op op)
{
    emit(expression, &(uint8_t){(uint8_t)op}, 1);
    deepen(expression, -1);
}

void link_expression_not(struct link_expression *expression)
{
    link_expression_const(expression, 0);
    link_expression_binary(expression, FUELDBG_OP_EQ);
}

size_t link_expression_branch(struct link_expression *expression, enum fueldbg_op op)
{
    emit(expression, (uint8_t[1 + JUMP_OPERAND_SIZE]){(uint8_t)op}, 1 + JUMP_OPERAND_SIZE);
    deepen(expression, -1);
    return expression->code->len;
}

void link_expression_join(struct link_expression *expression, size_t branch)
{
    size_t distance = expression->code->len - branch;
    expression->too_complex |= distance > UINT16_MAX;
    uint8_t *operand = expression->code->data + branch - JUMP_OPERAND_SIZE;
    operand[0] = (uint8_t)(distance >> 8);
    operand[1] = (uint8_t)distance;
}

void link_expression_at_most(struct link_expression *expression, unsigned index, uint64_t limit)
{
    link_expression_register(expression, index);
    link_expression_const(expression, limit);
    link_expression_binary(expression, FUELDBG_OP_GT);
    link_expression_not(expression);
}
