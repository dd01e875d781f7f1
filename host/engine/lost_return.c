// Finds the caller of a function that no longer has its return address. On a path that only leads
// to a revert, forc puts that register to another use, and that is just where backtraces matter.
#include "host/engine/unwind.h"
#include "host/model/code.h"

// How far a function's prologue moves $sp above its locals, or UINT64_MAX if it has none.
static uint64_t locals_size(const struct model *model, uint32_t root)
{
    struct instruction instruction;
    for (uint32_t offset = model->scopes[root].low;
         offset < model->scopes[root].high && model_row_at(model, offset)->kind == ROW_PROLOGUE;
         offset += INSTRUCTION_SIZE) {
        if (model_instruction_at(model, offset, &instruction) && instruction.opcode == OP_CFEI)
            return instruction.imm;
    }
    return UINT64_MAX;
}

// The offsets of the calls to a function. With a `size`, only from functions with that many locals.
static GArray *find_calls(const struct model *model, uint32_t entry, const uint64_t *size)
{
    GArray *calls = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0, target; i < model->row_count; i++) {
        const struct model_row *row = &model->rows[i];
        uint32_t offset = i * INSTRUCTION_SIZE;
        if (row->flags & ROW_CALL && row->scope != MODEL_NONE &&
            model_call_target(model, offset, &target) && target == entry &&
            (!size || locals_size(model, model_root_of(model, row->scope)) == *size))
            g_array_append_val(calls, offset);
    }
    return calls;
}

static uint32_t function_at(const struct model *model, uint32_t offset)
{
    return model_root_of(model, model_row_at(model, offset)->scope);
}

GArray *find_calls_to(const struct model *model, uint32_t offset)
{
    return find_calls(model, model->scopes[function_at(model, offset)].low, NULL);
}

enum call_certainty find_lost_call(struct session *session, const struct frame *callee,
                                   const struct registers *caller, uint64_t *address_ret)
{
    const struct model *model = callee->code->model;
    const struct register_roles *roles = model->conventions->registers;
    uint32_t entry = model->scopes[function_at(model, callee->offset)].low;
    g_autoptr(GArray) calls = find_calls_to(model, callee->offset);
    if (calls->len == 1) {
        *address_ret = callee->base + g_array_index(calls, uint32_t, 0);
        return CALL_KNOWN;
    }
    uint64_t registers[REG_COUNT];
    if (past_registers(session, callee, &(struct link_range){entry, entry + INSTRUCTION_SIZE}, 1,
                       registers)) {
        *address_ret = call_of_return_address(model->conventions, registers[roles->return_address],
                                              registers[REG_IS]);
        return CALL_KNOWN;
    }
    // On a target that cannot go back, the size of the caller's frame narrows it down.
    uint64_t size = caller->values[REG_SP] - caller->values[roles->locals];
    g_autoptr(GArray) fitting = find_calls(model, entry, &size);
    if (fitting->len == 0)
        return CALL_UNKNOWN;
    uint32_t first = g_array_index(fitting, uint32_t, 0),
             last = g_array_index(fitting, uint32_t, fitting->len - 1);
    *address_ret = callee->base + first;
    if (first == last)
        return CALL_KNOWN;
    return function_at(model, first) == function_at(model, last) ? CALL_IN_FUNCTION : CALL_UNKNOWN;
}
