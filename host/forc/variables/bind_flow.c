// The symbols of variables where the ways through a function part and meet again.
#include "host/forc/variables/binder.h"

// The ways that reach one place, for each variable that may change on them.
struct meeting_ways {
    GArray *changes; // struct binding_change
    GPtrArray *ways; // by change, an array of symbols
};

struct open_loop {
    struct meeting_ways head, exit;
};

static GArray *create_ways(struct binder *binder)
{
    return arena_array(binder->recovery->scratch, sizeof(struct symbol *));
}

static struct meeting_ways await(struct binder *binder, GArray *changes)
{
    struct meeting_ways arrivals = {changes, g_ptr_array_new()};
    arena_adopt(binder->recovery->scratch, arrivals.ways, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < changes->len; i++)
        g_ptr_array_add(arrivals.ways, create_ways(binder));
    return arrivals;
}

// The way that is being followed comes there, unless it has ended.
static void arrive(const struct binder *binder, const struct meeting_ways *arrivals)
{
    for (guint i = 0; !binder->has_left && i < arrivals->changes->len; i++)
        g_array_append_val(
            arrivals->ways->pdata[i],
            g_array_index(arrivals->changes, struct binding_change, i).binding->current);
}

static void note_meeting(struct binder *binder, enum meeting_kind kind, const struct syntax *node,
                         struct symbol *symbol, GArray *ways)
{
    struct recovery *recovery = binder->recovery;
    struct meeting meeting = {kind, binder->instance, node, symbol, .ways = ways};
    symbol->meeting = *recovery->last_meeting =
        arena_copy(recovery->scratch, &meeting, sizeof meeting);
    recovery->last_meeting = &symbol->meeting->next;
}

// The symbol that all the ways have, or else a new one.
static struct symbol *meet(struct binder *binder, enum meeting_kind kind, const struct syntax *node,
                           struct term *type, GArray *ways)
{
    struct symbol **all = (struct symbol **)ways->data;
    bool agree = ways->len > 0 && all[0] && term_may_equal(all[0]->type, type);
    for (guint i = 1; agree && i < ways->len; i++)
        agree = all[i] == all[0];
    if (agree)
        return all[0];
    struct symbol *symbol = symbol_create(binder->recovery, type);
    note_meeting(binder, kind, node, symbol, ways);
    return symbol;
}

static void meet_variables(struct binder *binder, enum meeting_kind kind, const struct syntax *node,
                           const struct meeting_ways *arrivals)
{
    for (guint i = 0; i < arrivals->changes->len; i++) {
        struct binding *binding =
            g_array_index(arrivals->changes, struct binding_change, i).binding;
        binding_hold(binder, binding,
                     meet(binder, kind, node, binding->type, arrivals->ways->pdata[i]), node->end);
    }
}

static bool assigns_within(const struct instance *instance, const struct syntax *node)
{
    uint32_t first = first_mutation_after(instance, node->child->end);
    return first < instance->mutation_count && instance->mutations[first].at <= node->end;
}

struct symbol *bind_branches(struct binder *binder, const struct syntax *node)
{
    struct symbol *subject = bind_expression(binder, node->child);
    g_autoptr(GArray) changes = changes_within(binder, node->child->end, node->end);
    struct meeting_ways after = await(binder, changes);
    GArray *values = create_ways(binder);
    bool had_left = binder->has_left, all_leave = true;
    SYNTAX_FOR_EACH (branch, node->child->next) {
        changes_restore(binder, changes, MAX(branch->start, node->child->end));
        binder->has_left = had_left;
        if (branch->kind == SYNTAX_ARM)
            bind_pattern(binder, branch->child, subject);
        struct symbol *value =
            bind_expression(binder, branch->kind == SYNTAX_ARM ? branch->child->next : branch);
        arrive(binder, &after);
        if (!binder->has_left)
            g_array_append_val(values, value);
        all_leave &= binder->has_left;
    }
    bool may_skip = !node->child->next || !node->child->next->next; // there is no `else`
    binder->has_left = had_left || (all_leave && !may_skip);
    if (may_skip) {
        changes_restore(binder, changes, node->end);
        arrive(binder, &after);
    }
    meet_variables(binder, MEETING_BRANCHES, node, &after);
    struct term *type = meaning_of(binder->instance, node)->type;
    if (may_skip || !type)
        return symbol_create(binder->recovery, type);
    struct symbol *value = meet(binder, MEETING_BRANCHES, node, type, values);
    if (value->meeting && value->meeting->node == node)
        value->meeting->is_alone = !assigns_within(binder->instance, node);
    return value;
}

// A variable that changes only on the ways out of a loop is the same in each round.
static void find_unchanged(const struct open_loop *loop, const GPtrArray *heads)
{
    for (guint i = 0; i < heads->len; i++) {
        struct symbol *head = heads->pdata[i];
        const GArray *ways = loop->head.ways->pdata[i];
        guint same = 1;
        while (same < ways->len && g_array_index(ways, struct symbol *, same) == head)
            same++;
        if (same == ways->len)
            head->same = g_array_index(ways, struct symbol *, 0);
    }
}

struct symbol *bind_loop(struct binder *binder, const struct syntax *node)
{
    if (node->kind == SYNTAX_FOR)
        bind_expression(binder, node->child);
    g_autoptr(GArray) changes = changes_within(binder, node->start, node->end);
    struct open_loop loop = {await(binder, changes), await(binder, changes)};
    g_autoptr(GPtrArray) heads = g_ptr_array_new();
    arrive(binder, &loop.head);
    for (guint i = 0; i < changes->len; i++) {
        struct binding *binding = g_array_index(changes, struct binding_change, i).binding;
        binding_hold(binder, binding, symbol_create(binder->recovery, binding->type), node->start);
        note_meeting(binder, MEETING_LOOP_HEAD, node, binding->current, loop.head.ways->pdata[i]);
        g_ptr_array_add(heads, binding->current);
    }
    if (node->kind == SYNTAX_FOR)
        bind_pattern(binder, node->child->next, NULL);
    else
        bind_expression(binder, node->child);
    g_autoptr(GArray) at_test = changes_within(binder, node->start, node->end);
    struct open_loop *outer = binder->loop;
    bool had_left = binder->has_left;
    binder->loop = &loop;
    bind_expression(binder, node->kind == SYNTAX_FOR ? node->child->next->next : node->child->next);
    arrive(binder, &loop.head);
    find_unchanged(&loop, heads);
    binder->loop = outer;
    binder->has_left = had_left;
    changes_restore(binder, at_test, node->end);
    arrive(binder, &loop.exit);
    meet_variables(binder, MEETING_LOOP_EXIT, node, &loop.exit);
    return symbol_create(binder->recovery, meaning_of(binder->instance, node)->type);
}

static bool never_returns(const struct instance *instance, const struct syntax *call)
{
    const struct item *callee = meaning_of(instance, call)->callee;
    return syntax_is(call, "__revert") ||
           ((syntax_is(call, "revert") || syntax_is(call, "revert_with_log")) && callee &&
            g_str_equal(callee->module->package, "std"));
}

void bind_exit(struct binder *binder, const struct syntax *node)
{
    const struct instance *instance = binder->instance;
    if (node->kind == SYNTAX_LEAVE && binder->loop) {
        char initial = instance->copy->source->file.text[node->start];
        if (initial != 'p') // `break` or `continue`, and not `panic`
            arrive(binder, initial == 'b' ? &binder->loop->exit : &binder->loop->head);
    }
    // What was not understood may hold an exit that is not always taken.
    if (!instance->syntax->is_partial)
        binder->has_left |= node->kind == SYNTAX_LEAVE || node->kind == SYNTAX_RETURN ||
                            (node->kind == SYNTAX_CALL && never_returns(instance, node));
}
