// Which parameters a function may write through. forc 0.72 prints `mut` before those; for older
// releases it is worked out here, and a use that is not plainly a read counts as a write.
#include "host/forc/listing/ir_parser.h"

// A caller's parameter that is handed on to a callee's. Lists count from 1.
struct handing {
    uint32_t parameter, next;
};

struct write_search {
    struct ir_module *module;
    uint32_t *handed_to; // by the callee's parameter
    GArray *handings;
    GArray *pending; // parameters that are written, whose callers have yet to hear of it
};

// The function's parameter that a pointer leads into, or IR_NONE.
static uint32_t parameter_behind(const struct ir_module *module, uint32_t value)
{
    enum { DEEPEST = IR_TYPE_DEPTH_LIMIT };
    for (unsigned depth = 0; value != IR_NONE && depth < DEEPEST; depth++) {
        const struct ir_instruction *step = &module->instructions[value];
        if (step->op == IR_ARGUMENT) {
            uint32_t function = module->blocks[step->block].function;
            bool is_own = module->functions[function].first_block == step->block;
            return is_own && ir_type_pointee(step->type) ? value : IR_NONE;
        }
        if (step->op != IR_GET_ELEMENT && step->op != IR_CAST)
            break;
        value = ir_operand(module, step, 0);
    }
    return IR_NONE;
}

static bool only_reads(const struct ir_instruction *user, uint32_t operand)
{
    switch (user->op) {
    case IR_GET_ELEMENT:
    case IR_CAST:
    case IR_LOAD:
    case IR_LOG:
    case IR_RETURN_DATA:
        return true;
    case IR_MEMORY_COPY:
        return operand == 1;
    case IR_VM:
        return !ir_vm_may_write(user, operand);
    default:
        return false;
    }
}

static void mark_written(struct write_search *finder, uint32_t parameter)
{
    if (!finder->module->instructions[parameter].is_mutable)
        g_array_append_val(finder->pending, parameter);
    finder->module->instructions[parameter].is_mutable = true;
}

static void note_use(struct write_search *finder, const struct ir_instruction *user,
                     uint32_t operand)
{
    const struct ir_module *module = finder->module;
    uint32_t parameter = parameter_behind(module, ir_operand(module, user, operand));
    if (parameter == IR_NONE || only_reads(user, operand))
        return;
    const struct ir_block *entry =
        user->op == IR_CALL ? &module->blocks[module->functions[user->target].first_block] : NULL;
    if (!entry || operand >= entry->argument_count) {
        mark_written(finder, parameter);
        return;
    }
    uint32_t *first = &finder->handed_to[entry->first + operand];
    *first = g_array_append_vals(finder->handings, &(struct handing){parameter, *first}, 1)->len;
}

void ir_find_written_parameters(struct ir_module *module)
{
    for (uint32_t i = 0; i < module->instruction_count; i++)
        if (module->instructions[i].is_mutable)
            return;
    g_autoptr(arena) arena = arena_create();
    struct write_search finder = {module, ARENA_NEW(arena, uint32_t, module->instruction_count),
                                  arena_array(arena, sizeof(struct handing)),
                                  arena_array(arena, sizeof(uint32_t))};
    for (uint32_t i = 0; i < module->instruction_count; i++)
        for (uint32_t operand = 0; operand < module->instructions[i].operand_count; operand++)
            note_use(&finder, &module->instructions[i], operand);
    for (guint i = 0; i < finder.pending->len; i++) {
        for (uint32_t at = finder.handed_to[g_array_index(finder.pending, uint32_t, i)]; at;) {
            const struct handing *handing = &g_array_index(finder.handings, struct handing, at - 1);
            mark_written(&finder, handing->parameter);
            at = handing->next;
        }
    }
}
