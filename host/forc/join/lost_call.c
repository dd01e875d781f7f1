// A call that takes or returns an aggregate has lost its metadata. It lies between two known
// places, so it is in one of the copies that are left or entered between them; among the calls
// that their source makes there, it is the one with the right name that nothing else stands for.
#include "common/search.h"
#include "host/forc/join/route.h"
#include "host/forc/join/run_order.h"
#include "host/forc/syntax/likeness.h"

enum choice_cost {
    COST_HOLDS_CONSTANT = -40, // one of the call's constant arguments is written there
    COST_SAME_STATEMENT = -8,
    COST_RUN_AGAIN = 2,
    COST_SURE_DETOUR = 7, // for the first function on the way, if the types tell which it is
    COST_PLACEHOLDER = 12,
    COST_DETOUR = 15, // for each function on the way that has left no trace yet
    COST_OTHER_ARM = 10,
    COST_UNREADY = 10,
    COST_NOT_INLINED = 15, // the first of them is compiled on its own
    COST_OTHER_LOOP = 30,
    COST_DEAD_END = 30,
    COST_OUT_OF_ORDER = 50,
    COST_CLAIMED = 60,
    COST_GUESSED = 20,
    COST_VANISHED = 25,
    COST_NAMESAKE = 40,
    COST_OTHER_NAME = 70,
    COST_OPERATOR = 10,
    COST_NONE = 1000,
};

enum { CALLS_BEHIND = 16, CALLS_AHEAD = 128 };

struct call_choice {
    int cost;
    uint32_t copy;
    const struct sway_call *call; // NULL in a placeholder
    bool is_detour;
};

struct call_search {
    struct placer *placer;
    const struct surroundings *around;
    struct definition callee;
    const char *name; // as the call spells it
    struct call_choice best;
    int rank; // copies are tried in the order in which the code passes through them
};

static bool is_claimed(const struct placer *placer, uint32_t copy, const struct sway_call *call)
{
    return call->form == SWAY_CALL_IMPLIED
               ? placer_is_claimed(placer, copy, call->name_start, call->callee)
               : placer_is_claimed(placer, copy, call->name_end, NULL);
}

static struct join_place claim(struct placer *placer, uint32_t copy, const struct sway_call *call)
{
    bool is_implied = call->form == SWAY_CALL_IMPLIED;
    placer_claim(placer, copy, is_implied ? call->name_start : call->name_end,
                 is_implied ? call->callee : NULL);
    return place_at(copy, (struct join_range){call->name_start, call->end}, call->name_start,
                    JOIN_CALL);
}

// Constants keep the spans where they are written.
static bool holds_constant(const struct call_search *search, uint32_t copy,
                           const struct sway_call *call)
{
    enum { MOST = 8 };
    const struct ir_module *module = search->placer->module;
    const struct ir_instruction *instruction = search->around->call;
    for (uint32_t i = 0; instruction && i < MIN(instruction->operand_count, MOST); i++) {
        uint32_t value = ir_operand(module, instruction, i);
        if (value == IR_NONE || module->instructions[value].op != IR_CONST ||
            module->instructions[value].chain.count == 0)
            continue;
        const struct ir_span *span = ir_chain_span(module, module->instructions[value].chain, 0);
        if (search->placer->homes[span - module->spans].definition.function ==
                placer_copy(search->placer, copy)->function &&
            span->start > call->name_start && span->end <= call->end)
            return true;
    }
    return false;
}

static struct written_call written_in(const struct call_search *search, uint32_t copy,
                                      const struct sway_call *call)
{
    const struct join_copy *caller = placer_copy(search->placer, copy);
    return written_call(search->placer, (struct definition){caller->source, caller->function},
                        call);
}

// The compiler inlines a function at all of its calls or at none. It decides that for each instance
// of a generic function separately.
static bool stays_a_call(const struct placer *placer, const struct sway_function *function)
{
    return !function_is_generic(function->item) && g_hash_table_contains(placer->rooted, function);
}

// What the call's name adds to the cost that the choice already has. Also sets `is_detour`.
static int name_cost(const struct call_search *search, struct written_call call,
                     enum identity identity, struct call_choice *choice)
{
    static const int costs[] = {[IDENTITY_NONE] = COST_OTHER_NAME,
                                [IDENTITY_NAMESAKE] = COST_NAMESAKE,
                                [IDENTITY_VANISHED] = COST_VANISHED,
                                [IDENTITY_GUESSED] = COST_GUESSED};
    if (identity >= IDENTITY_TWIN)
        return 0;
    int first = call.callees && call.callees->len == 1 ? COST_SURE_DETOUR : COST_DETOUR;
    // Routes take long to find, and mostly a better call has been met already.
    if (search->best.cost <= search->rank + choice->cost + first)
        return COST_NONE;
    const struct route *route = route_find(search->placer, call, search->callee, ROUTE_LONGEST);
    unsigned length = route->length;
    choice->is_detour = length > 0;
    if (length && stays_a_call(search->placer, route->via.function))
        first += COST_NOT_INLINED;
    return (length ? first + (int)(length - 1) * COST_DETOUR : costs[identity]) +
           (choice->call->form == SWAY_CALL_NAMED ? 0 : COST_OPERATOR);
}

// The part of a copy's source that runs between the two known places.
struct window {
    uint32_t lowest_end;         // of the call
    uint32_t highest_name;       // where its name starts
    uint32_t straight_to;        // a byte that it reaches with no branch, or 0
    struct join_range statement; // the one that was running before
};

static struct window window_of(const struct call_search *search, uint32_t copy)
{
    const struct join *join = search->placer->join;
    const struct join_copy *owner = &join->copies[copy];
    struct window window = {.lowest_end = owner->function->start,
                            .highest_name = owner->function->end};
    struct join_place before, after;
    if (join_project(join, search->around->before, copy, &before) && place_has_range(&before)) {
        window.lowest_end =
            before.evidence == JOIN_CALL ? before.range.end : before.range.start + 1;
        const struct sway_statement *statement = sway_statement_at(owner->function, before.at);
        if (statement)
            window.statement = statement_range(statement);
    }
    if (join_project(join, search->around->after, copy, &after) && place_has_range(&after)) {
        window.highest_name = after.range.end;
        window.straight_to = search->around->is_straight ? after.at : 0;
    }
    return window;
}

// The code after a loop may be listed before the loop's body, so the order does not rule this out.
static bool leaves_loop(const struct join_copy *copy, const struct sway_call *call,
                        uint32_t destination)
{
    for (const struct sway_statement *around = sway_statement_at(copy->function, call->name_start);
         around && around->end <= destination; around = sway_statement_parent(around))
        if (around->is_loop)
            return true;
    return false;
}

static bool never_goes_on(const struct syntax *node)
{
    while (node && node->kind == SYNTAX_BLOCK) {
        for (node = node->child; node && node->next;)
            node = node->next;
    }
    return node && (node->kind == SYNTAX_RETURN || node->kind == SYNTAX_LEAVE ||
                    (node->kind == SYNTAX_CALL && g_strcmp0(node->callee, "revert") == 0));
}

// If all other arms leave, the one that goes on is listed with the code after it, ahead of them.
static bool is_in_dead_end(const struct join_copy *copy, const struct sway_call *call,
                           uint32_t destination)
{
    const struct sway_statement *statement = sway_statement_at(copy->function, call->name_start);
    if (call->end > destination || !statement || !sway_statement_parent(statement))
        return false;
    for (const struct syntax *node = copy->function->item->signature->body; node;
         node = syntax_child_at(node, call->name_start))
        if (node->end <= destination && never_goes_on(node))
            return true;
    return false;
}

// Whether a call that has yet to be met gives the last one of `calls` a receiver or an argument.
static bool awaits_argument(const struct placer *placer, uint32_t copy,
                            const struct ordered_call *calls, uint32_t count)
{
    const struct syntax *node =
        item_node_at(placer_copy(placer, copy)->function->item, calls[count - 1].call->name_start);
    for (uint32_t i = count - 1; node && i-- > count - MIN(count, CALLS_BEHIND);) {
        const struct sway_call *inner = calls[i].call;
        const GArray *named = placer_definitions(placer, inner->callee);
        if (inner->name_start >= node->start && inner->end <= node->end && named &&
            named->len == 1 &&
            stays_a_call(placer, g_array_index(named, struct definition, 0).function) &&
            !is_claimed(placer, copy, inner))
            return true;
    }
    return false;
}

static void consider(struct call_search *search, struct call_choice choice)
{
    choice.cost += search->rank;
    if (choice.cost < search->best.cost)
        search->best = choice;
}

// The address of an `abi(...)` cast is worked out again before each call of the contract.
static void search_address(struct call_search *search, uint32_t copy, const struct syntax *address)
{
    const struct sway_function *function = placer_copy(search->placer, copy)->function;
    for (uint32_t i = sway_call_after(function, address->start);
         i < function->call_count && function->calls[i].end <= address->end; i++) {
        struct call_choice choice = {COST_RUN_AGAIN, copy, .call = &function->calls[i]};
        struct written_call written = written_in(search, copy, choice.call);
        choice.cost += name_cost(
            search, written, written_identity(search->placer, written, search->callee), &choice);
        if (choice.cost < COST_NAMESAKE)
            consider(search, choice);
    }
}

static void search_copy(struct call_search *search, uint32_t copy)
{
    const struct join_copy *owner = placer_copy(search->placer, copy);
    search->rank++;
    if (placer_is_placeholder(search->placer, owner->function))
        consider(search, (struct call_choice){.cost = COST_PLACEHOLDER, .copy = copy});

    struct window window = window_of(search, copy);
    const struct run_order *order = run_order_of(search->placer, owner->function);
    uint32_t lowest = run_order_position(order, window.lowest_end - (window.lowest_end > 0));
    uint32_t highest = run_order_position(order, window.highest_name - 1);
    uint32_t next =
        FIRST_ABOVE(order->calls, owner->function->call_count, last, lowest - (lowest > 0));
    uint32_t end = MIN(owner->function->call_count, next + CALLS_AHEAD);
    for (uint32_t i = next - MIN(next, CALLS_BEHIND); i < end; i++) {
        const struct sway_call *call = order->calls[i].call;
        bool is_in_order = i >= next && run_order_position(order, call->name_start) <= highest;
        int cost = is_in_order ? 0 : COST_OUT_OF_ORDER;
        if (is_in_order && order->calls[i].address)
            search_address(search, copy, order->calls[i].address);
        bool is_near =
            call->name_start >= window.statement.start && call->end <= window.statement.end;
        struct call_choice choice = {
            .cost = is_near ? COST_SAME_STATEMENT : 0, .copy = copy, .call = call};
        int bonus = is_in_order && holds_constant(search, copy, call) ? COST_HOLDS_CONSTANT : 0;
        // What follows needs the call's types, and can only make it dearer.
        if (search->best.cost <= search->rank + choice.cost + cost + bonus)
            continue;
        struct written_call written = written_in(search, copy, call);
        bool is_remote =
            call->callee == search->name && search->name != search->callee.function->name;
        enum identity identity =
            is_remote ? IDENTITY_SAME : written_identity(search->placer, written, search->callee);
        if (cost && identity < IDENTITY_TWIN)
            continue;
        cost += name_cost(search, written, identity, &choice);
        cost += is_claimed(search->placer, copy, call) ? COST_CLAIMED : 0;
        if (cost < COST_OTHER_NAME && leaves_loop(owner, call, window.straight_to))
            cost += COST_OTHER_LOOP;
        else if (cost < COST_CLAIMED && is_in_dead_end(owner, call, window.straight_to))
            cost += COST_DEAD_END;
        if (is_in_order && cost < COST_CLAIMED &&
            awaits_argument(search->placer, copy, &order->calls[next], i + 1 - next))
            cost += COST_UNREADY;
        choice.cost += cost ?: bonus;
        consider(search, choice);
    }
}

// From `top`, without it, down to `copy`.
static void search_downwards(struct call_search *search, uint32_t top, uint32_t copy)
{
    if (copy == top)
        return;
    search_downwards(search, top, placer_copy(search->placer, copy)->parent);
    search_copy(search, copy);
}

static struct join_place take_detour(struct call_search *search, struct join_place place,
                                     const struct sway_call *call)
{
    for (unsigned longest = ROUTE_LONGEST;; longest--) {
        const struct route *route = route_find(search->placer, written_in(search, place.copy, call),
                                               search->callee, longest);
        uint32_t copy = placer_child(search->placer, place, route->via, true);
        if (copy == place.copy)
            return place;
        call = route->call;
        place = claim(search->placer, copy, call);
        if (route->length == 1)
            return place;
    }
}

// A contract's method is called through the library's `contract_call`. Its name is built just
// before, by instructions that have the span of that name in the ABI.
static const char *spelled_name(const struct placer *placer, const struct ir_instruction *call,
                                struct definition callee)
{
    const struct ir_module *module = placer->module;
    uint32_t method = call ? ir_operand(module, call, 1) : IR_NONE;
    if (method == IR_NONE || !g_str_equal(callee.function->name, "contract_call"))
        return callee.function->name;
    for (uint32_t at = method, steps = 0;
         steps < CALLS_BEHIND && at >= module->blocks[call->block].first; steps++, at -= at > 0) {
        const struct ir_span *span = placer->declarations[at];
        const struct source *source = span ? placer->join->files[span->file] : NULL;
        const char *name = source ? sway_declared_name(&source->outline, span->end) : NULL;
        if (name)
            return name;
    }
    return callee.function->name;
}

// A contract method that has left no span, with its call of the callee.
struct forwarder {
    struct definition method;
    const struct sway_call *call;
};

static unsigned find_forwarders_in(const struct call_search *search, const struct source *source,
                                   struct forwarder *ret)
{
    unsigned count = 0;
    for (uint32_t i = 0; i < source->outline.function_count; i++) {
        struct definition method = {source, &source->outline.functions[i]};
        if (!item_is_contract_method(method.function->item) ||
            placer_is_compiled(search->placer, method.function) || method.function->call_count != 1)
            continue;
        struct written_call written = written_call(search->placer, method, method.function->calls);
        if (written_identity(search->placer, written, search->callee) == IDENTITY_SAME) {
            *ret = (struct forwarder){method, method.function->calls};
            count++;
        }
    }
    return count;
}

// An entry point with no text calls none of the user's free functions itself. Such a call is all
// that is left of a method which only passes its arguments on.
static struct join_place place_in_forwarder(const struct call_search *search,
                                            struct join_place place)
{
    struct placer *placer = search->placer;
    const struct join_copy *entry = placer_copy(placer, place.copy);
    const struct definition *callee = &search->callee;
    if (entry->depth > 0 || !placer_is_placeholder(placer, entry->function) ||
        callee->function->owner || callee->source->file.origin != ORIGIN_USER ||
        item_is_contract_method(callee->function->item))
        return place;
    struct forwarder found = {0};
    unsigned count = 0;
    for (guint i = 0; i < placer->join->sources->all->len; i++)
        count += find_forwarders_in(search, placer->join->sources->all->pdata[i], &found);
    if (count != 1)
        return place;
    place.callee = found.method.function->start;
    return claim(placer, placer_child(placer, place, found.method, true), found.call);
}

struct join_place lost_call_find(struct placer *placer, const struct surroundings *around,
                                 struct definition callee)
{
    struct call_search search = {
        placer, around, callee, spelled_name(placer, around->call, callee), {.cost = COST_NONE}, 0};
    uint32_t within = around->within, before = within, after = within;
    if (placer_holds(placer, within, around->before.copy))
        before = around->before.copy;
    if (placer_holds(placer, within, around->after.copy))
        after = around->after.copy;
    uint32_t common = placer_common_copy(placer, before, after);
    for (uint32_t copy = before; copy != common; copy = placer_copy(placer, copy)->parent)
        search_copy(&search, copy);
    search_copy(&search, common);
    search_downwards(&search, common, after);
    // Past a branch, `after` may be in another arm of a call that this one has left.
    search.rank += COST_OTHER_ARM;
    for (uint32_t copy = common; !around->is_straight && copy != within;) {
        copy = placer_copy(placer, copy)->parent;
        search_copy(&search, copy);
    }

    const struct call_choice *best = &search.best;
    if (best->call) {
        struct join_place place = claim(placer, best->copy, best->call);
        return best->is_detour ? take_detour(&search, place, best->call) : place;
    }
    struct join_place place;
    if (best->cost != COST_NONE || !join_project(placer->join, around->before, common, &place) ||
        !place_has_range(&place))
        place = placer_opening(placer, best->cost == COST_NONE ? common : best->copy);
    return place_in_forwarder(&search, place_at(place.copy, place.range, place.at, JOIN_CALL));
}
