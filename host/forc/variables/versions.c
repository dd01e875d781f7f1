// The symbols that a variable holds along the text of its function.
#include <string.h>

#include "common/search.h"
#include "host/forc/variables/binder.h"

void binding_hold(struct binder *binder, struct binding *binding, struct symbol *symbol,
                  uint32_t start)
{
    while (binding->version_count > 0 &&
           binding->versions[binding->version_count - 1].start >= start)
        binding->version_count--;
    if (binding->version_count == binding->version_capacity) {
        binding->version_capacity = 2 * binding->version_capacity + 1;
        struct version *versions =
            ARENA_NEW(binder->recovery->scratch, struct version, binding->version_capacity);
        if (binding->version_count > 0)
            memcpy(versions, binding->versions, binding->version_count * sizeof *versions);
        binding->versions = versions;
    }
    binding->versions[binding->version_count++] = (struct version){start, symbol};
    binding->current = symbol;
}

// Whether its symbols can be trusted: all that changes it must be in sight.
static bool is_followed(struct binder *binder, const struct binding *binding)
{
    const struct syntax_variable *variable = binding->variable;
    if (variable->is_mutable)
        return !variable->escapes && !binder->instance->syntax->is_partial;
    uint32_t type =
        variable->escapes ? layout_type(binder->recovery->layouts, binding->type) : MODEL_NONE;
    return !variable->escapes ||
           (type != MODEL_NONE && variable_table_type(binder->recovery->table, type)->size <= 8);
}

void binding_assign(struct binder *binder, struct binding *binding, struct symbol *symbol,
                    uint32_t start)
{
    if (!is_followed(binder, binding))
        symbol = NULL;
    else if (!symbol || !term_may_equal(symbol->type, binding->type))
        symbol = symbol_create(binder->recovery, binding->type);
    binding_hold(binder, binding, symbol, start);
    struct memory_object *slot = binding->slot;
    uint32_t filled = slot ? memory_after(slot, slot->last_write) : IR_NONE;
    if (symbol && slot && !binding->variable->is_mutable &&
        filled < binder->recovery->module->instruction_count)
        symbol_add_object(binder->recovery, symbol, slot, filled);
}

uint32_t first_mutation_after(const struct instance *instance, uint32_t start)
{
    return FIRST_ABOVE(instance->mutations, instance->mutation_count, at, start);
}

GArray *changes_within(struct binder *binder, uint32_t start, uint32_t end)
{
    const struct mutation *mutations = binder->instance->mutations;
    uint32_t low = first_mutation_after(binder->instance, start);
    GArray *changes = g_array_new(false, false, sizeof(struct binding_change));
    binder->visits++;
    for (; low < binder->instance->mutation_count && mutations[low].at <= end; low++) {
        struct binding *binding = mutations[low].binding;
        if (binding->visitor != binder->visits && binding->variable->name_start < start &&
            is_followed(binder, binding))
            g_array_append_vals(changes, &(struct binding_change){binding, binding->current}, 1);
        binding->visitor = binder->visits;
    }
    return changes;
}

void changes_restore(struct binder *binder, const GArray *changes, uint32_t start)
{
    for (guint i = 0; i < changes->len; i++) {
        const struct binding_change *change = &g_array_index(changes, struct binding_change, i);
        binding_hold(binder, change->binding, change->before, start);
    }
}
