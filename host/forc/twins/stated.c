#include "host/forc/twins/stated.h"

static bool inserts_calls(const struct syntax *node, uint32_t at)
{
    if (node->kind == SYNTAX_FOR)
        return at < node->child->next->next->start;
    return node->child &&
           (node->kind == SYNTAX_LEAVE || (node->kind == SYNTAX_CALL && syntax_is(node, "__log")));
}

static const struct syntax *find_inserter(const struct syntax *node, uint32_t at, bool is_remote)
{
    const struct syntax *found = NULL;
    while (node) {
        if (is_remote ? node->kind == SYNTAX_METHOD && node->start == at : inserts_calls(node, at))
            found = node;
        for (node = node->child; node && (node->end <= at || node->start > at);)
            node = node->next;
    }
    return found;
}

static bool is_implied(const struct sway_function *caller, uint32_t at, const char *callee)
{
    enum { FARTHEST = 16 };
    uint32_t first = sway_call_after(caller, at);
    for (uint32_t i = first; i < MIN(caller->call_count, first + FARTHEST); i++) {
        const struct sway_call *call = &caller->calls[i];
        if (call->form == SWAY_CALL_IMPLIED && call->callee == callee && call->name_start <= at)
            return true;
    }
    return false;
}

static const struct syntax *find_node(const struct join_copy *caller, uint32_t at,
                                      const struct join_copy *callee)
{
    const struct item *item = caller->function->item;
    const struct sway_function *called = callee->function;
    const struct syntax *node = item_node_at(item, at);
    bool is_remote = g_str_equal(called->name, STATED_CONTRACT_CALL);
    if (!node || !node->callee)
        return find_inserter(item->signature->body, at, is_remote);
    // The parameters of generated functions are not known.
    bool fits = callee->source->file.origin == ORIGIN_GENERATED ||
                syntax_child_count(node) == called->item->signature->parameter_count;
    if (is_remote || node->callee == called->name ||
        (fits && !is_implied(caller->function, at, called->name)))
        return node;
    return find_inserter(item->signature->body, at, false);
}

// By copy, for those that are inlined straight into an entry point.
static const uint32_t *find_firsts(const struct join *join, struct arena *arena)
{
    uint32_t *firsts = ARENA_NEW(arena, uint32_t, join->copy_count);
    memset(firsts, 0xff, join->copy_count * sizeof *firsts);
    for (uint32_t i = join->module->instruction_count; i-- > 0;) {
        uint32_t copy = join->places[i].copy;
        if (copy == IR_NONE || join->module->instructions[i].op == IR_CONST ||
            !join->module->functions[join->copies[copy].ir_function].is_entry)
            continue;
        while (join->copies[copy].depth > 1)
            copy = join->copies[copy].parent;
        firsts[copy] = i;
    }
    return firsts;
}

struct stated_calls stated_calls_find(const struct join *join, struct arena *arena)
{
    const struct ir_module *module = join->module;
    struct stated_calls calls = {
        ARENA_NEW(arena, const struct stated_call *, join->copy_count),
        ARENA_NEW(arena, const struct stated_call *, join->copy_count),
        ARENA_NEW(arena, const struct stated_call *, module->instruction_count),
    };
    const uint32_t *firsts = find_firsts(join, arena);
    for (uint32_t i = 0; i < join->copy_count; i++) {
        const struct join_copy *copy = &join->copies[i];
        if (copy->parent == IR_NONE)
            continue;
        struct stated_call call = {find_node(&join->copies[copy->parent], copy->name_start, copy),
                                   i, firsts[i], true, calls.by_caller[copy->parent]};
        calls.by_callee[i] = calls.by_caller[copy->parent] = arena_copy(arena, &call, sizeof call);
    }
    for (uint32_t i = 0; i < module->instruction_count; i++) {
        if (module->instructions[i].op != IR_CALL)
            continue;
        const struct join_place *place = &join->places[i];
        uint32_t callee = join->roots[module->instructions[i].target];
        struct stated_call call = {
            place->evidence == JOIN_CALL
                ? find_node(&join->copies[place->copy], place->at, &join->copies[callee])
                : NULL,
            callee, i, false, calls.by_caller[place->copy]};
        calls.by_instruction[i] = calls.by_caller[place->copy] =
            arena_copy(arena, &call, sizeof call);
    }
    return calls;
}
