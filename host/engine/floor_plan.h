// Where a compiled function's statements start, and where the program can leave it.
#pragma once

#include "host/model/model.h"

enum exit_kind {
    EXIT_CALL,   // of a function of the same code
    EXIT_RETURN, // to such a call
    EXIT_OTHER,  // a contract call, its end, or a jump to who knows where
};

struct function_exit {
    enum exit_kind kind;
    uint32_t offset;
    uint32_t target; // of an EXIT_CALL
};

// Functions that share their code have one plan, which holds for them all.
struct floor_plan {
    uint32_t low, high;
    GArray *statements; // their offsets
    GArray *exits;      // struct function_exit
    bool has_user_statement;
};

// NULL if the instruction lies in no function.
const struct floor_plan *floor_plan_at(const struct model *model, uint32_t offset);

// All of the code as one function with no exits.
const struct floor_plan *floor_plan_whole(const struct model *model);

// Whether a call to that offset comes back with no statement of the user's on the way, if at all.
bool call_is_uneventful(const struct model *model, uint32_t target);
