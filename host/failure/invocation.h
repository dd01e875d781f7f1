// One run of a function, which may have returned, and the way back to a moment inside it.
#pragma once

#include "host/engine/detour.h"
#include "host/failure/inquiry.h"

struct invocation {
    struct inquiry *inquiry;
    const struct model *model;
    uint32_t scope;
    // Its own frame if it is still running, or else that of its caller.
    const struct frame *frame;
    uint32_t call; // the instruction that called it, if it has returned and was not inlined
};

// Whether it is known which function of the source the frame is of.
bool frame_is_certain(const struct frame *frame);

// False for a frame that is not certain.
bool invocation_of_frame(struct inquiry *inquiry, const struct frame *frame,
                         struct invocation *ret);

// The latest call that the frame has made at that position. False if no instruction is left of it.
bool invocation_of_call(struct inquiry *inquiry, const struct frame *frame,
                        struct model_position call, struct invocation *ret);

static inline const struct model_function *invocation_function(const struct invocation *invocation)
{
    return model_function_of(invocation->model, invocation->scope);
}

// Goes through the addresses from the scope's lowest to its highest. Some are other scopes'.
#define FOR_EACH_ADDRESS(each, model, scope)                                                       \
    for (uint32_t each = (model)->scopes[scope].low; (each) < (model)->scopes[scope].high;         \
         (each) += INSTRUCTION_SIZE)

// NULL unless the instruction lies in the scope, or in one inlined into it.
const struct model_row *scope_row(const struct model *model, uint32_t scope, uint32_t address);

// The function that the row calls, inlined or not, as `scope` sees it. MODEL_NONE if there is none.
uint32_t scope_callee(const struct model *model, uint32_t scope, uint32_t address);

// Goes back to the last time that it, or a function under it, came to one of those instructions
// (struct link_range). Gives the index of its frame at that moment. False if it came to none.
bool invocation_go_back(const struct invocation *invocation, struct detour *detour,
                        const GArray *sites, size_t *frame_ret);
