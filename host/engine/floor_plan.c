#include "host/engine/floor_plan.h"

#include "host/engine/scope.h"
#include "host/model/code.h"
#include "host/model/memo.h"
#include "host/model/twins.h"

static uint32_t function_at(const struct model *model, uint32_t offset)
{
    const struct model_row *row = model_row_at(model, offset);
    return row ? model_root_of(model, row->scope) : MODEL_NONE;
}

static void note_statement(struct floor_plan *plan, const struct model *model, uint32_t offset)
{
    bool starts = false;
    const struct model_row *row;
    for (uint32_t i = 0; (row = model_nth_row(model, offset, i)); i++) {
        if (!(row->flags & ROW_STATEMENT))
            continue;
        starts = true;
        FOR_EACH_SCOPE (scope, model, row) {
            plan->has_user_statement |=
                row_starts_statement_in(model, row, scope) &&
                !scope_is_library(model, scope, *model_position_in(model, row, scope));
        }
    }
    if (starts)
        g_array_append_val(plan->statements, offset);
}

static bool leaves(const struct floor_plan *plan, const struct model *model, uint32_t offset,
                   uint8_t opcode)
{
    uint64_t target;
    if (!opcode_is_jump(opcode))
        return opcode == OP_CALL || opcode == OP_RET || opcode == OP_RETD;
    return !model_jump_target(model, offset, &target) || target < plan->low || target >= plan->high;
}

static void note_exit(struct floor_plan *plan, const struct model *model, uint32_t offset)
{
    struct instruction it;
    struct function_exit exit = {EXIT_OTHER, offset, MODEL_NONE};
    if (!model_instruction_at(model, offset, &it))
        return;
    if (opcode_is_jump(it.opcode) && model_call_target(model, offset, &exit.target))
        exit.kind = EXIT_CALL;
    else if (instruction_is_return(model->conventions, it))
        exit.kind = EXIT_RETURN;
    else if (!leaves(plan, model, offset, it.opcode))
        return;
    g_array_append_val(plan->exits, exit);
}

static const void *make_floor_plan(const struct model *model, uint32_t function)
{
    struct floor_plan plan = {.high = model->row_count * INSTRUCTION_SIZE,
                              .statements = arena_array(model->arena, sizeof(uint32_t)),
                              .exits = arena_array(model->arena, sizeof(struct function_exit))};
    if (function != MODEL_NONE) {
        plan.low = model->scopes[function].low;
        plan.high = model->scopes[function].high;
    }
    for (uint32_t offset = plan.low; offset < plan.high; offset += INSTRUCTION_SIZE) {
        note_statement(&plan, model, offset);
        if (function != MODEL_NONE)
            note_exit(&plan, model, offset);
    }
    return arena_copy(model->arena, &plan, sizeof plan);
}

const struct floor_plan *floor_plan_at(const struct model *model, uint32_t offset)
{
    uint32_t function = function_at(model, offset);
    return function == MODEL_NONE ? NULL : model_memo(model, make_floor_plan, function);
}

const struct floor_plan *floor_plan_whole(const struct model *model)
{
    return model_memo(model, make_floor_plan, MODEL_NONE);
}

// Gives the model for yes, and NULL for no.
static const void *judge_call(const struct model *model, uint32_t target)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_ptr_array_add(reached, (void *)floor_plan_at(model, target));
    for (guint i = 0; i < reached->len; i++) {
        const struct floor_plan *callee = reached->pdata[i];
        if (!callee || callee->has_user_statement)
            return NULL;
        for (guint e = 0; e < callee->exits->len; e++) {
            struct function_exit exit = g_array_index(callee->exits, struct function_exit, e);
            if (exit.kind == EXIT_OTHER)
                return NULL;
            if (exit.kind == EXIT_CALL && g_hash_table_add(seen, GUINT_TO_POINTER(exit.target)))
                g_ptr_array_add(reached, (void *)floor_plan_at(model, exit.target));
        }
    }
    return model;
}

bool call_is_uneventful(const struct model *model, uint32_t target)
{
    return model_memo(model, judge_call, target) != NULL;
}
