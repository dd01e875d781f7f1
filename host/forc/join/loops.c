// The branches of a loop have no spans. Its header is matched to a `while` or a `for` by the first
// place in it: of the loops around that place, the outermost that is not matched yet.
#include "host/forc/join/placer.h"

// Loops are claimed as calls are, under a name that no function has.
static const char LOOP_CLAIM[] = "loop";

static bool find_in_copy(struct placer *placer, struct join_place place, struct join_loop *loop)
{
    const struct join_copy *copy = placer_copy(placer, place.copy);
    const struct sway_statement *outermost = NULL;
    for (const struct sway_statement *statement = sway_statement_at(copy->function, place.at);
         statement; statement = sway_statement_parent(statement)) {
        if (statement->is_loop &&
            !placer_is_claimed(placer, place.copy, statement->start, LOOP_CLAIM))
            outermost = statement;
    }
    if (!outermost)
        return false;
    placer_claim(placer, place.copy, outermost->start, LOOP_CLAIM);
    const struct sway_tokens *tokens = &copy->source->module->tokens;
    loop->copy = place.copy;
    loop->keyword = (struct join_range){outermost->start,
                                        tokens->at[sway_token_at(tokens, outermost->start)].end};
    return true;
}

static bool find_from_outside(struct placer *placer, struct join_place place,
                              struct join_loop *loop)
{
    uint32_t parent = placer_copy(placer, place.copy)->parent;
    struct join_place call;
    return (parent != IR_NONE && join_project(placer->join, place, parent, &call) &&
            find_from_outside(placer, call, loop)) ||
           find_in_copy(placer, place, loop);
}

static bool find_loop(struct placer *placer, uint32_t end, struct join_loop *loop)
{
    enum { FARTHEST = 256 };
    uint32_t first = placer->module->blocks[loop->header].first;
    for (uint32_t i = first; i < MIN(end, first + FARTHEST); i++)
        if (place_has_range(&placer->join->places[i]))
            return find_from_outside(placer, placer->join->places[i], loop);
    return false;
}

static void place_terminator(struct placer *placer, uint32_t block, const struct join_loop *loop)
{
    struct join_place *place = &placer->join->places[placer->module->blocks[block].end - 1];
    if (!place_has_range(place) && (place->copy == IR_NONE || place->copy == loop->copy))
        *place = place_at(loop->copy, loop->keyword, loop->keyword.start, place->evidence);
}

void loops_place(struct placer *placer, uint32_t function_index)
{
    const struct ir_module *module = placer->module;
    const struct ir_function *function = &module->functions[function_index];
    const struct flow *flow = &placer->join->flow;
    uint32_t first = function->first_block, end = first + function->block_count;
    g_autofree uint32_t *loop_numbers = g_new0(uint32_t, function->block_count);
    for (uint32_t block = first; block < end; block++) {
        struct join_loop loop = {.header = block};
        if (!flow->blocks[block].heads_loop || !find_loop(placer, function->end, &loop))
            continue;
        g_array_append_val(placer->loops, loop);
        loop_numbers[block - first] = placer->loops->len;
        // With a constant condition, the header is nothing but its branch.
        const struct ir_instruction *test = ir_terminator(module, block);
        if (test->op == IR_CONDITIONAL_BRANCH && flow_operand(flow, test, 0).kind == KNOWN_NUMBER)
            place_terminator(placer, block, &loop);
    }
    for (uint32_t block = first; block < end; block++) {
        const struct ir_instruction *last = ir_terminator(module, block);
        uint32_t number = last->op == IR_BRANCH ? loop_numbers[last->target - first] : 0;
        if (number && flow_is_backward(flow, block, last->target))
            place_terminator(placer, block,
                             &g_array_index(placer->loops, struct join_loop, number - 1));
    }
}
