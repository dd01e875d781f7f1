#include "host/object/verify_variables.h"

#include <string.h>

#include "common/opcode.h"
#include "host/model/tree.h"

// The two have the same types in the same order, but pools of their own.
struct tables {
    const struct variable_table *stored, *dwarf;
};

static bool same_name(const struct tables *both, uint32_t stored, uint32_t dwarf)
{
    return g_str_equal(variable_table_name(both->stored, stored),
                       variable_table_name(both->dwarf, dwarf));
}

static bool same_bytes(const struct tables *both, uint64_t stored, uint64_t dwarf, size_t size)
{
    return memcmp(both->stored->pool->data + stored, both->dwarf->pool->data + dwarf, size) == 0;
}

static bool same_type(const struct tables *both, const struct type *a, const struct type *b)
{
    bool same = a->kind == b->kind && same_name(both, a->name, b->name) && a->size == b->size &&
                a->count == b->count && a->element == b->element &&
                a->member_count == b->member_count && a->argument_count == b->argument_count;
    for (uint32_t i = 0; same && i < a->member_count + a->argument_count; i++) {
        const struct type_member *x = type_member_at(both->stored, a, i);
        const struct type_member *y = type_member_at(both->dwarf, b, i);
        same = same_name(both, x->name, y->name) && x->type == y->type &&
               (i >= a->member_count || x->offset == y->offset);
    }
    return same;
}

static bool same_location(const struct tables *both, const struct location *a,
                          const struct location *b, uint32_t size)
{
    enum location_kind written = a->kind == LOCATION_PIECES ? LOCATION_NONE : a->kind;
    if (a->start != b->start || a->end != b->end || written != b->kind)
        return false;
    bool same_register = a->base_register == b->base_register;
    switch (a->kind) {
    case LOCATION_NONE:
    case LOCATION_PIECES:
    case LOCATION_NAMED:
        return true;
    case LOCATION_MEMORY:
    case LOCATION_PASSED:
        return same_register && a->offset == b->offset;
    case LOCATION_INDIRECT:
        return same_register && a->offset == b->offset && a->operand == b->operand;
    case LOCATION_REGISTER:
    case LOCATION_PASSED_WORD:
        return same_register;
    case LOCATION_CONSTANT:
        return a->operand == b->operand;
    case LOCATION_BYTES:
        return same_bytes(both, a->operand, b->operand, size);
    }
    return false;
}

static bool same_variable(const struct tables *both, const struct variable *a,
                          const struct variable *b)
{
    bool same = a->kind == b->kind && same_name(both, a->name, b->name) && a->type == b->type &&
                a->scope == b->scope && a->file == b->file && a->line == b->line &&
                a->location_count == b->location_count &&
                (a->kind != VARIABLE_STORAGE || same_bytes(both, a->key, b->key, WIDE_SIZE));
    uint32_t size = variable_table_type(both->stored, a->type)->size;
    for (uint32_t i = 0; same && i < a->location_count; i++)
        same = same_location(both, variable_location(both->stored, a, i),
                             variable_location(both->dwarf, b, i), size);
    return same;
}

static bool compare_types(const struct tables *both, GError **error)
{
    for (uint32_t i = 0; i < both->stored->types->len; i++) {
        const struct type *type = variable_table_type(both->stored, i);
        if (i == both->dwarf->types->len ||
            !same_type(both, type, variable_table_type(both->dwarf, i)))
            return error_fail(error, "the type %s differs in the table and in the DWARF",
                              variable_table_name(both->stored, type->name));
    }
    return true;
}

bool verify_variables(const struct model *model, const struct variable_table *stored,
                      const struct variable_table *dwarf, GError **error)
{
    struct tables both = {stored, dwarf};
    if (!compare_types(&both, error))
        return false;
    const struct model_node *nodes = model_tree(model)->nodes;
    guint next = 0;
    for (guint i = 0; i < stored->variables->len; i++) {
        const struct variable *it = &g_array_index(stored->variables, struct variable, i);
        if (it->scope < model->scope_count &&
            (nodes[it->scope].range_count == 0 || model->scopes[it->scope].twin))
            continue;
        if (next == dwarf->variables->len ||
            !same_variable(&both, it, &g_array_index(dwarf->variables, struct variable, next++)))
            return error_fail(error, "%s, of line %u, differs in the table and in the DWARF",
                              variable_table_name(stored, it->name), it->line);
    }
    return next == dwarf->variables->len || error_fail(error, "the DWARF has more than the table");
}
