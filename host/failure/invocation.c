#include "host/failure/invocation.h"

#include "host/engine/scope.h"
#include "host/failure/source.h"
#include "host/model/code.h"
#include "host/model/twins.h"

// Later calls of the same function come to the same instructions, and each costs a round trip.
enum { PASSED_MOMENT_LIMIT = 64 };

bool frame_is_certain(const struct frame *frame)
{
    return frame->code && frame->scope != MODEL_NONE && !strstr(frame->function, MODEL_NAME_CHOICE);
}

bool invocation_of_frame(struct inquiry *inquiry, const struct frame *frame, struct invocation *ret)
{
    if (!frame_is_certain(frame))
        return false;
    *ret = (struct invocation){inquiry, frame->code->model, frame->scope, frame, MODEL_NONE};
    return true;
}

const struct model_row *scope_row(const struct model *model, uint32_t scope, uint32_t address)
{
    const struct model_row *row = model_row_in(model, scope, address);
    return row && model_scope_holds(model, scope, row->scope) ? row : NULL;
}

uint32_t scope_callee(const struct model *model, uint32_t scope, uint32_t address)
{
    const struct model_row *row = scope_row(model, scope, address);
    if (!row)
        return MODEL_NONE;
    uint32_t callee = row->scope, target;
    if (callee == scope) {
        const struct model_row *entry = model_call_target(model, address, &target)
                                            ? model_row_after_call(model, row, target)
                                            : NULL;
        return entry ? model_root_of(model, entry->scope) : MODEL_NONE;
    }
    while (scope_parent(model, callee) != scope)
        callee = scope_parent(model, callee);
    return callee;
}

bool invocation_of_call(struct inquiry *inquiry, const struct frame *frame,
                        struct model_position call, struct invocation *ret)
{
    struct invocation caller;
    if (!invocation_of_frame(inquiry, frame, &caller))
        return false;
    const struct model *model = caller.model;
    FOR_EACH_ADDRESS(address, model, caller.scope)
    {
        const struct model_row *row = scope_row(model, caller.scope, address);
        if (!row || !source_is_at(*model_position_in(model, row, caller.scope), call))
            continue;
        uint32_t callee = scope_callee(model, caller.scope, address);
        if (callee == MODEL_NONE)
            continue;
        *ret = caller;
        ret->scope = callee;
        ret->call = row->scope == caller.scope ? address : MODEL_NONE;
        return true;
    }
    return false;
}

// Sway has no recursion. So before an instruction runs again, its compiled function begins again or
// a loop around it jumps back: whatever lies before those belongs to an earlier invocation.
static void add_beginnings(const struct invocation *invocation, GArray *ranges)
{
    const struct model *model = invocation->model;
    bool is_called = invocation->call != MODEL_NONE;
    uint32_t start = is_called ? invocation->call : model->scopes[invocation->scope].low;
    uint32_t root = model_root_of(model, is_called ? invocation->frame->scope : invocation->scope);
    ranges_add(ranges, is_called ? start : model->scopes[root].low);
    for (uint32_t address = start; !is_called && address < model->scopes[root].high;
         address += INSTRUCTION_SIZE) {
        uint64_t target;
        if (model_jump_target(model, address, &target) && target <= start &&
            target > model->scopes[root].low && !scope_row(model, invocation->scope, address))
            ranges_add(ranges, address);
    }
}

static bool find_frame(const struct invocation *invocation, const struct stack *stack,
                       size_t *index_ret)
{
    for (size_t i = 0; i < stack->count; i++) {
        const struct frame *frame = &stack->frames[i];
        if (frame->code != invocation->frame->code || frame->scope != invocation->scope)
            continue;
        *index_ret = i;
        return invocation->call == MODEL_NONE ||
               (i + 1 < stack->count && frame[1].code && frame[1].offset == invocation->call);
    }
    return false;
}

bool invocation_go_back(const struct invocation *invocation, struct detour *detour,
                        const GArray *sites, size_t *frame_ret)
{
    if (!detour || sites->len == 0)
        return false;
    g_autoptr(GArray) beginnings = ranges_create();
    add_beginnings(invocation, beginnings);
    g_autoptr(GArray) ranges = g_array_copy(beginnings);
    g_array_append_vals(ranges, sites->data, sites->len);
    for (int passed = 0; passed < PASSED_MOMENT_LIMIT; passed++) {
        if (detour_back_to(detour, invocation->frame, (const struct link_range *)ranges->data,
                           ranges->len) != DETOUR_ARRIVED)
            return false;
        const struct stack *stack = session_stack(invocation->inquiry->session, NULL);
        if (ranges_hold(sites, stack->frames->offset) && find_frame(invocation, stack, frame_ret))
            return true;
        if (ranges_hold(beginnings, stack->frames->offset))
            return false;
    }
    return false;
}
