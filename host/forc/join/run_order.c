#include "host/forc/join/run_order.h"

#include <stdlib.h>

// The value of a field that runs earlier or later than it is written.
struct move {
    uint32_t start, end, new_start;
};

static bool declares_fields(const struct item *item, const struct syntax *literal)
{
    SYNTAX_FOR_EACH (field, literal->child)
        if (!field->label || !item_find_child(item, field->label, NULL))
            return false;
    return true;
}

static const struct item *declaration_in(const struct module *module, const char *name,
                                         const struct syntax *literal)
{
    ITEM_FOR_EACH (item, module->items)
        if (item->kind == ITEM_STRUCT && g_str_equal(item->name, name) &&
            declares_fields(item, literal))
            return item;
    return NULL;
}

// The name and the fields tell structs apart well enough.
static const struct item *declaration_of(const struct join *join, const struct item *function,
                                         const struct syntax *literal)
{
    const char *name = literal->name;
    if (syntax_is(literal, "Self") && function->owner && function->owner->type)
        name = function->owner->type->name;
    const struct item *found = name ? declaration_in(function->module, name, literal) : NULL;
    for (uint32_t i = 0; name && !found && i < join->sources->all->len; i++) {
        const struct source *source = g_ptr_array_index(join->sources->all, i);
        found = declaration_in(source->module, name, literal);
    }
    return found;
}

static void move_fields(const struct item *declaration, const struct syntax *literal, GArray *moves)
{
    uint32_t first = moves->len, next = literal->child->start, last_start = 0;
    bool is_in_order = true;
    ITEM_FOR_EACH (member, declaration->children) {
        SYNTAX_FOR_EACH (field, literal->child) {
            if (!g_str_equal(field->label, member->name))
                continue;
            g_array_append_vals(moves, &(struct move){field->start, field->end, next}, 1);
            next += field->end - field->start;
            is_in_order &= field->start > last_start;
            last_start = field->start;
        }
    }
    if (is_in_order)
        g_array_set_size(moves, first);
}

static void find_moves(const struct join *join, const struct item *function,
                       const struct syntax *node, GArray *moves)
{
    const struct item *declaration = node->kind == SYNTAX_STRUCT && node->child && node->child->next
                                         ? declaration_of(join, function, node)
                                         : NULL;
    if (declaration)
        move_fields(declaration, node, moves);
    SYNTAX_FOR_EACH (child, node->child)
        find_moves(join, function, child, moves);
}

// Fills `addresses` by variable.
static void find_casts(const struct syntax *node, const struct syntax **addresses)
{
    const struct syntax *value = node->kind == SYNTAX_LET ? node->child : NULL;
    if (value && syntax_is_abi_cast(value) && value->child && value->next &&
        value->next->kind == SYNTAX_BINDER)
        addresses[value->next->variable->index] = value->child->next;
    SYNTAX_FOR_EACH (child, node->child)
        find_casts(child, addresses);
}

static void note_addresses(const struct sway_function *function, struct ordered_call *calls)
{
    const struct syntax_function *signature = function->item->signature;
    g_autofree const struct syntax **addresses =
        g_new0(const struct syntax *, signature->variables->len + 1);
    find_casts(signature->body, addresses);
    for (uint32_t i = 0; i < function->call_count; i++) {
        const struct syntax *node = item_node_at(function->item, calls[i].call->name_start);
        if (node && node->kind == SYNTAX_METHOD && node->child->kind == SYNTAX_LOCAL)
            calls[i].address = addresses[node->child->variable->index];
    }
}

uint32_t run_order_position(const struct run_order *order, uint32_t offset)
{
    uint32_t position = offset;
    for (uint32_t i = 0; i < order->moves->len; i++) {
        const struct move *move = &g_array_index(order->moves, struct move, i);
        if (offset >= move->start && offset < move->end)
            position = position - move->start + move->new_start;
    }
    return position;
}

static int compare_calls(const void *left, const void *right)
{
    const struct ordered_call *a = left, *b = right;
    return a->last != b->last ? (a->last > b->last) - (a->last < b->last)
                              : (a->call > b->call) - (a->call < b->call);
}

const struct run_order *run_order_of(struct placer *placer, const struct sway_function *function)
{
    struct run_order *order = g_hash_table_lookup(placer->run_orders, function);
    if (order)
        return order;
    struct arena *arena = placer->join->arena;
    order = ARENA_NEW(arena, struct run_order, 1);
    order->moves = arena_array(arena, sizeof(struct move));
    order->calls = ARENA_NEW(arena, struct ordered_call, function->call_count);
    bool can_reorder = function->call_count > 1 && function->item->signature->body;
    if (can_reorder)
        find_moves(placer->join, function->item, function->item->signature->body, order->moves);
    for (uint32_t i = 0; i < function->call_count; i++)
        order->calls[i] = (struct ordered_call){
            &function->calls[i], .last = run_order_position(order, function->calls[i].end - 1)};
    if (can_reorder)
        note_addresses(function, order->calls);
    if (order->moves->len > 0)
        qsort(order->calls, function->call_count, sizeof *order->calls, compare_calls);
    g_hash_table_insert(placer->run_orders, (void *)function, order);
    return order;
}
