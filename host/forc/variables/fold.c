#include "host/forc/variables/fold.h"

#include <inttypes.h>
#include <string.h>

#include "common/bytes.h"
#include "common/literal.h"

bool literal_word(const char *literal, uint64_t *value_ret)
{
    uint8_t bytes[sizeof *value_ret];
    const char *suffix = literal_read_integer(literal, bytes, sizeof bytes);
    if (!g_ascii_isdigit(*literal) || !suffix || (*suffix && *suffix != 'u'))
        return false;
    *value_ret = load_be64(bytes);
    return true;
}

bool fold_arithmetic(const char *sign, uint64_t left, uint64_t right, uint64_t *result_ret)
{
    if (*sign == '+')
        return !__builtin_add_overflow(left, right, result_ret);
    if (*sign == '-')
        return !__builtin_sub_overflow(left, right, result_ret);
    if (*sign == '*' && sign[1] != '*')
        return !__builtin_mul_overflow(left, right, result_ret);
    if ((*sign != '/' && *sign != '%') || right == 0)
        return false;
    *result_ret = *sign == '/' ? left / right : left % right;
    return true;
}

static const char *literal_of(const struct declarations *declarations, struct item *constant,
                              unsigned depth);

static bool fold(const struct declarations *declarations, const struct module *module,
                 const struct syntax *node, unsigned depth, uint64_t *value_ret)
{
    if (node->kind == SYNTAX_NUMBER)
        return literal_word(node->name, value_ret);
    if (node->kind == SYNTAX_PATH) {
        struct item *named =
            syntax_is_associated(node)
                ? NULL
                : declarations_resolve(declarations, module, node, NAMES_OF_VALUES);
        const char *literal = named ? literal_of(declarations, named, depth + 1) : NULL;
        return literal && literal_word(literal, value_ret);
    }
    uint64_t left, right;
    if (node->kind != SYNTAX_BINARY || !fold(declarations, module, node->child, depth + 1, &left) ||
        !fold(declarations, module, node->child->next, depth + 1, &right))
        return false;
    if (!syntax_is(node, "<<"))
        return fold_arithmetic(node->name, left, right, value_ret);
    return right < 64 && fold_arithmetic("*", left, UINT64_C(1) << right, value_ret);
}

static const char *literal_of(const struct declarations *declarations, struct item *constant,
                              unsigned depth)
{
    if (constant->kind != ITEM_CONSTANT || depth > SYNTAX_DEPTH_LIMIT)
        return NULL;
    if (!constant->literal) {
        constant->literal = "";
        const struct syntax *value = item_read_value(declarations->arena, constant);
        uint64_t word;
        if (value && (value->kind == SYNTAX_NUMBER || value->kind == SYNTAX_BOOL))
            constant->literal = value->name;
        else if (value && constant->type && syntax_is(constant->type, "u64") &&
                 fold(declarations, constant->module, value, depth, &word))
            constant->literal = arena_printf(declarations->arena, "%" PRIu64, word);
    }
    return *constant->literal ? constant->literal : NULL;
}

const char *constant_literal(const struct declarations *declarations, struct item *constant)
{
    return literal_of(declarations, constant, 0);
}
