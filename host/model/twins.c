#include "host/model/twins.h"

#include "common/search.h"

static const struct model_row *twin_row(const struct model *model, const struct model_twin *twin,
                                        uint64_t address)
{
    return &model->rows[twin->first_row + (address - twin->low) / MODEL_INSTRUCTION_SIZE];
}

uint32_t model_row_address(const struct model *model, uint32_t index)
{
    if (index < model->row_count)
        return index * MODEL_INSTRUCTION_SIZE;
    const struct model_twin *twin =
        &model->twins[FIRST_ABOVE(model->twins, model->twin_count, first_row, index) - 1];
    return twin->low + (index - twin->first_row) * MODEL_INSTRUCTION_SIZE;
}

const struct model_row *model_row_in(const struct model *model, uint32_t scope, uint64_t address)
{
    const struct model_twin *twin = scope == MODEL_NONE ? NULL : model->scopes[scope].twin;
    return twin && address >= twin->low && address < twin->high ? twin_row(model, twin, address)
                                                                : model_row_at(model, address);
}

const struct model_twin *model_twins_at(const struct model *model, uint64_t address,
                                        uint32_t *count_ret)
{
    uint32_t at = (uint32_t)MIN(address, UINT32_MAX);
    uint32_t end = FIRST_ABOVE(model->twins, model->twin_count, low, at);
    uint32_t first = FIRST_ABOVE(model->twins, end, high, at);
    *count_ret = end - first;
    return first < end ? &model->twins[first] : NULL;
}

const struct model_row *model_nth_row(const struct model *model, uint64_t address, uint32_t number)
{
    if (number == 0)
        return model_row_at(model, address);
    uint32_t count;
    const struct model_twin *twins = model_twins_at(model, address, &count);
    return number <= count ? twin_row(model, &twins[number - 1], address) : NULL;
}

const struct model_row *model_row_after_call(const struct model *model,
                                             const struct model_row *call, uint64_t address)
{
    if (!model_is_shared(model, address))
        return model_row_at(model, address);
    if (!call)
        return NULL;
    uint32_t index = (uint32_t)(call - model->rows);
    uint32_t after = FIRST_ABOVE(model->twin_calls, model->twin_call_count, row, index);
    if (after == 0 || model->twin_calls[after - 1].row != index)
        return NULL;
    uint32_t callee = model->twin_calls[after - 1].callee;
    const struct model_row *row = model_row_in(model, callee, address);
    return model_scope_holds(model, callee, row->scope) ? row : NULL;
}

char *model_name_choice(const struct model *model, uint64_t address)
{
    GString *names = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const struct model_row *row;
    for (uint32_t i = 0; (row = model_nth_row(model, address, i)); i++) {
        if (row->scope == MODEL_NONE)
            continue;
        g_auto(GStrv) own =
            g_strsplit(model_function_of(model, model_root_of(model, row->scope))->name,
                       MODEL_NAME_CHOICE, -1);
        for (char **name = own; *name; name++) {
            if (g_hash_table_add(seen, g_strdup(*name)))
                g_string_append_printf(names, "%s%s", names->len ? MODEL_NAME_CHOICE : "", *name);
        }
    }
    return g_string_free(names, false);
}

char *model_callee_name(const struct model *model, const struct model_row *call, uint64_t target)
{
    const struct model_row *entry = model_row_after_call(model, call, target);
    if (!entry || entry->scope == MODEL_NONE)
        return model_name_choice(model, target);
    return g_strdup(model_function_of(model, model_root_of(model, entry->scope))->name);
}

static bool is_compiled(const struct model *model, uint32_t scope)
{
    return scope < model->scope_count && model->scopes[scope].parent == MODEL_NONE;
}

// Twins are in order of address, and those that overlap have the same addresses.
static bool follows(const struct model_twin *twin, const struct model_twin *previous)
{
    return twin->low >= previous->high ||
           (twin->low == previous->low && twin->high == previous->high);
}

bool model_link_twins(struct model *model, GError **error)
{
    for (uint32_t i = 0; i < model->scope_count; i++)
        model->scopes[i].twin = NULL;
    uint64_t next_row = model->row_count;
    for (uint32_t i = 0; i < model->twin_count; i++) {
        const struct model_twin *twin = &model->twins[i];
        if (!is_compiled(model, twin->scope) || model->scopes[twin->scope].twin ||
            twin->low >= twin->high || (twin->low | twin->high) % MODEL_INSTRUCTION_SIZE != 0 ||
            twin->high / MODEL_INSTRUCTION_SIZE > model->row_count || twin->first_row != next_row ||
            (i > 0 && !follows(twin, twin - 1)))
            return error_fail(error, "twin %u is malformed", i);
        model->scopes[twin->scope].twin = twin;
        next_row += (twin->high - twin->low) / MODEL_INSTRUCTION_SIZE;
    }
    if (next_row != (uint64_t)model->row_count + model->twin_row_count)
        return error_fail(error, "the twins do not have %u rows", model->twin_row_count);
    for (uint32_t i = 0; i < model->scope_count; i++) {
        if (model->scopes[i].parent < i)
            model->scopes[i].twin = model->scopes[model->scopes[i].parent].twin;
    }
    for (uint32_t i = 0; i < model->twin_call_count; i++) {
        const struct model_twin_call *call = &model->twin_calls[i];
        if (call->row >= next_row || !is_compiled(model, call->callee) ||
            (i > 0 && call->row <= call[-1].row))
            return error_fail(error, "call %u of a twin is malformed", i);
    }
    return true;
}
