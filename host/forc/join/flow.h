// Predicts what forc's back end does to one function of the IR: the order of its blocks, which of
// them it drops, what it knows of values, and which results it has no use for.
#pragma once

#include "host/forc/listing/ir.h"

enum likelihood { UNLIKELY, POSSIBLE, LIKELY };

// What a register or a value of the IR is known to hold.
struct known {
    enum { KNOWN_NOTHING, KNOWN_NUMBER, KNOWN_FRAME_OFFSET } kind;
    uint64_t number;
};

static inline struct known known_number(uint64_t number)
{
    return (struct known){KNOWN_NUMBER, number};
}

static inline struct known known_sum(struct known left, struct known right)
{
    if (left.kind == KNOWN_NOTHING || right.kind == KNOWN_NOTHING ||
        (left.kind == KNOWN_FRAME_OFFSET && right.kind == KNOWN_FRAME_OFFSET))
        return (struct known){0};
    return (struct known){MAX(left.kind, right.kind), left.number + right.number};
}

struct flow_block {
    uint32_t rank;          // its place in the order of emission, from 1; 0 if nothing leads to it
    uint32_t entry_count;   // of the edges that lead forwards to it
    uint32_t dominator;     // if there are any: the nearest block that always runs before it
    uint32_t entered, left; // its bounds in a walk of the dominator tree
    bool heads_loop;
    enum likelihood reached;
};

// The arrays are indexed like the module's, and each function fills its own part of them.
struct flow {
    const struct ir_module *module;
    enum back_end back_end;
    uint32_t *order;       // from a function's first block on: its blocks in the order of emission
    uint32_t *order_count; // by function; blocks that nothing leads to are left out
    struct flow_block *blocks;
    struct known *values;    // by instruction
    enum likelihood *needed; // by instruction: whether its result must be in a register
    uint32_t *stretches; // by instruction: equal within a run of code with no label, jump or call
};

struct flow flow_predict(struct arena *arena, const struct ir_module *module,
                         enum back_end back_end);

// What is known of an instruction's operand.
struct known flow_operand(const struct flow *flow, const struct ir_instruction *instruction,
                          uint32_t index);

// Whether the back end works out the result of this arithmetic itself.
static inline bool flow_is_folded(const struct flow *flow, uint32_t index)
{
    return flow->back_end >= BACK_END_FOLDS_ARITHMETIC && flow->values[index].kind == KNOWN_NUMBER;
}

// What the back end knows of a conditional branch's condition.
struct known flow_folded_condition(const struct flow *flow, const struct ir_instruction *branch);

// Whether the back end drops the instruction if its result is not needed.
bool flow_has_only_a_result(const struct ir_module *module,
                            const struct ir_instruction *instruction);

// The blocks that `block` may branch to, the true one first. Returns how many.
uint32_t flow_successors(const struct ir_module *module, uint32_t block,
                         uint32_t successors_ret[2]);

// Whether the edge closes a loop.
static inline bool flow_is_backward(const struct flow *flow, uint32_t from, uint32_t to)
{
    return flow->blocks[to].rank <= flow->blocks[from].rank;
}

// Whether every path to block `later` goes through `earlier`, which may be the same.
static inline bool flow_dominates(const struct flow *flow, uint32_t earlier, uint32_t later)
{
    return flow->blocks[earlier].entered <= flow->blocks[later].entered &&
           flow->blocks[later].entered < flow->blocks[earlier].left;
}

// Whether instruction `earlier` has always run when `later` is about to.
static inline bool flow_runs_before(const struct flow *flow, uint32_t earlier, uint32_t later)
{
    uint32_t a = flow->module->instructions[earlier].block;
    uint32_t b = flow->module->instructions[later].block;
    return a == b ? earlier < later : flow_dominates(flow, a, b);
}
