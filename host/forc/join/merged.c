#include "host/forc/join/merged.h"

#include "host/forc/syntax/likeness.h"

// A release build ends by moving each word that is only loaded and stored out of its local.
bool merged_is_optimized(const struct ir_module *module)
{
    enum { LOADED = 1, PASSED_ON = 2 };
    g_autofree uint8_t *uses = g_new0(uint8_t, module->local_count + 1);
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        const struct ir_instruction *user = &module->instructions[i];
        for (uint32_t n = 0; n < user->operand_count; n++) {
            uint32_t value = ir_operand(module, user, n);
            if (value != IR_NONE && module->instructions[value].op == IR_GET_LOCAL &&
                !(user->op == IR_STORE && n == 1))
                uses[module->instructions[value].target] |=
                    user->op == IR_LOAD ? LOADED : PASSED_ON;
        }
    }
    for (uint32_t i = 0; i < module->local_count; i++) {
        const struct ir_type *type = module->locals[i].type;
        if (uses[i] == LOADED && type->kind == IR_TYPE_UINT && type->size == WORD_SIZE)
            return false;
    }
    return true;
}

// A debug build merges functions only if their instructions have the same spans, or none.
static bool is_next_to_empty(const struct item *function)
{
    enum { TOKENS_WITH_BRACES = 5 };
    return function->body != SWAY_NO_TOKEN && function->end - function->body <= TOKENS_WITH_BRACES;
}

bool merged_may_be_gone(const struct join *join, const struct item *function)
{
    // A function that was merged away leaves no span, unless it is generic and has other instances.
    return function->kind == ITEM_FUNCTION && (join->is_optimized || is_next_to_empty(function)) &&
           (function_is_generic(function) || !g_hash_table_contains(join->traced, function));
}

bool merged_may_be_in(const struct join *join, struct item *function, struct item *kept)
{
    return merged_may_be_gone(join, function) && functions_look_alike(join->arena, function, kept);
}

void merged_swap_twin(struct join *join, struct join_twin *twin)
{
    const struct ir_function *function = &join->module->functions[twin->function];
    uint32_t root = join->roots[twin->function];
    join->roots[twin->function] = twin->root;
    twin->root = root;
    for (uint32_t i = function->first; i < function->end; i++) {
        struct join_place place = join->places[i];
        join->places[i] = twin->places[i - function->first];
        twin->places[i - function->first] = place;
    }
}
