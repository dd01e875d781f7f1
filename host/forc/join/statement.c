// After optimization, a statement may have no instruction left with a span. These find it from
// what a store does.
#include "host/forc/join/placer.h"

// A constant keeps the span where it is written. One that lies behind `before` was carried here by
// an optimization.
static bool follow_constant(const struct placer *placer, const struct ir_instruction *store,
                            struct join_place before, struct join_place *place_ret)
{
    const struct ir_module *module = placer->module;
    uint32_t value = store->op == IR_STORE ? ir_operand(module, store, 0) : IR_NONE;
    if (value == IR_NONE || module->instructions[value].op != IR_CONST ||
        module->instructions[value].chain.count != 1)
        return false;
    const struct ir_span *span = ir_chain_span(module, module->instructions[value].chain, 0);
    const struct sway_function *function = placer->homes[span - module->spans].definition.function;
    uint32_t copy = placer_find_on_stack(placer, before.copy, IR_NONE, function);
    if (copy == IR_NONE || !join_project(placer->join, before, copy, &before) ||
        span->start < before.range.end)
        return false;
    *place_ret =
        place_at(copy, (struct join_range){span->start, span->end}, span->start, JOIN_INFERRED);
    return true;
}

const char *statement_written_local(const struct ir_module *module,
                                    const struct ir_instruction *store)
{
    enum { DEEPEST = 16 };
    uint32_t pointer = ir_written_pointer(module, store);
    for (unsigned depth = 0; pointer != IR_NONE && depth < DEEPEST; depth++) {
        const struct ir_instruction *step = &module->instructions[pointer];
        if (step->op == IR_GET_LOCAL)
            return module->locals[step->target].name;
        if (step->op != IR_GET_ELEMENT)
            return step->op == IR_ARGUMENT ? step->text : NULL;
        pointer = ir_operand(module, step, 0);
    }
    return NULL;
}

// The assignment to `local` that runs between two places in one copy. Without `after` it must come
// next; with it, statements in branches that `after` is not in are passed over.
static const struct sway_statement *find_assignment(const struct join_copy *copy, const char *local,
                                                    const struct join_place *before,
                                                    const struct join_place *after)
{
    enum { FARTHEST = 16 };
    const struct sway_statement *found = NULL,
                                *next = sway_statement_after(copy->function, before->at);
    for (unsigned seen = 0; next && seen < (after ? FARTHEST : 1); seen++) {
        if (after && next->start > after->at)
            break;
        const struct sway_statement *parent = sway_statement_parent(next);
        bool is_beside_after = after && (!parent || parent->end > after->at);
        bool is_between = next->start >= before->range.end && (!after || next->end <= after->at);
        if (is_between && (seen == 0 || is_beside_after) && next->assigned &&
            ir_name_suffix(local, next->assigned)) {
            found = next;
            if (is_beside_after)
                break;
        }
        next = sway_statement_after(copy->function, next->start);
    }
    return found;
}

static bool follow_assignment(const struct placer *placer, uint32_t index,
                              const struct surroundings *around, struct join_place *place_ret)
{
    const struct ir_instruction *store = &placer->module->instructions[index];
    const char *local = statement_written_local(placer->module, store);
    uint32_t pointer = ir_written_pointer(placer->module, store);
    // A pointer that was made just now, and has a span, tells more.
    if (!local || g_str_has_prefix(local, "__") ||
        (index - pointer <= 2 && placer_is_landmark(placer, pointer)))
        return false;
    struct join_place before = around->before, after;
    bool ends_here = false;
    for (uint32_t copy = before.copy; copy != IR_NONE && !ends_here;
         copy = placer_copy(placer, copy)->parent) {
        join_project(placer->join, before, copy, &before);
        ends_here = join_project(placer->join, around->after, copy, &after);
        const struct sway_statement *found =
            find_assignment(placer_copy(placer, copy), local, &before, ends_here ? &after : NULL);
        if (found) {
            *place_ret = place_at(copy, statement_range(found), found->start, JOIN_INFERRED);
            return true;
        }
    }
    return false;
}

void statement_find(const struct placer *placer, uint32_t index, const struct surroundings *around)
{
    const struct ir_instruction *store = &placer->module->instructions[index];
    struct join_place *place = &placer->join->places[index], found;
    if ((follow_constant(placer, store, around->before, &found) ||
         follow_assignment(placer, index, around, &found)) &&
        (place->copy == IR_NONE || place->copy == found.copy))
        *place = place_at(found.copy, found.range, found.at, place->evidence);
}
