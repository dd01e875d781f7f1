#include "host/model/tree.h"

#include <string.h>

#include "common/text.h"
#include "host/model/cache.h"
#include "host/model/twins.h"

// The ordinary rows for 0, then those of each twin.
static struct model_twin layer_at(const struct model *model, uint32_t number)
{
    return number ? model->twins[number - 1]
                  : (struct model_twin){.high = model->row_count * MODEL_INSTRUCTION_SIZE};
}

// Counts each scope's ranges, or fills them in once there is room for them.
static void trace_ranges(const struct model *model, struct model_twin layer,
                         struct model_node *nodes, bool fill)
{
    uint32_t current = MODEL_NONE, index = layer.first_row;
    for (uint32_t address = layer.low; address <= layer.high; address += MODEL_INSTRUCTION_SIZE) {
        uint32_t next = address < layer.high ? model->rows[index++].scope : MODEL_NONE;
        for (uint32_t from = current, to = next, scope; from != to;) {
            bool leaves = model_step_to_common_scope(model, &from, &to, &scope);
            struct model_node *node = &nodes[scope];
            if (fill && leaves) {
                struct model_range *range = &node->ranges[node->range_count];
                range->high = address;
                node->instruction_count += (range->high - range->low) / MODEL_INSTRUCTION_SIZE;
            } else if (fill) {
                node->ranges[node->range_count].low = address;
            }
            node->range_count += leaves;
        }
        current = next;
    }
}

static void find_ranges(const struct model *model, struct model_node *nodes)
{
    for (uint32_t i = 0; i <= model->twin_count; i++)
        trace_ranges(model, layer_at(model, i), nodes, false);
    size_t total = 0;
    for (uint32_t scope = 0; scope < model->scope_count; scope++)
        total += nodes[scope].range_count;
    struct model_range *room = ARENA_NEW(model->arena, struct model_range, total);
    for (uint32_t scope = 0; scope < model->scope_count; scope++) {
        nodes[scope].ranges = room;
        room += nodes[scope].range_count;
        nodes[scope].range_count = 0;
    }
    for (uint32_t i = 0; i <= model->twin_count; i++)
        trace_ranges(model, layer_at(model, i), nodes, true);
}

// Going down the addresses and linking each scope in front, where it starts, sorts the siblings.
static void link_siblings(const struct model *model, struct model_tree *tree)
{
    tree->first_root = MODEL_NONE;
    for (uint32_t scope = 0; scope < model->scope_count; scope++)
        tree->nodes[scope].first_child = tree->nodes[scope].next_sibling = MODEL_NONE;
    for (uint32_t index = model_all_rows(model); index-- > 0;) {
        uint32_t scope = model->rows[index].scope, address = model_row_address(model, index);
        while (scope != MODEL_NONE && tree->nodes[scope].ranges[0].low == address) {
            uint32_t parent = model->scopes[scope].parent;
            if (parent == MODEL_NONE && model->scopes[scope].twin)
                break;
            uint32_t *first =
                parent == MODEL_NONE ? &tree->first_root : &tree->nodes[parent].first_child;
            tree->nodes[scope].next_sibling = *first;
            *first = scope;
            scope = parent;
        }
    }
}

static uint32_t next_in_preorder(const struct model *model, const struct model_node *nodes,
                                 uint32_t scope)
{
    if (nodes[scope].first_child != MODEL_NONE)
        return nodes[scope].first_child;
    while (scope != MODEL_NONE && nodes[scope].next_sibling == MODEL_NONE)
        scope = model->scopes[scope].parent;
    return scope == MODEL_NONE ? MODEL_NONE : nodes[scope].next_sibling;
}

static void number_in_preorder(const struct model *model, struct model_tree *tree, uint32_t first)
{
    uint32_t number = 0;
    for (uint32_t scope = first; scope != MODEL_NONE;
         scope = next_in_preorder(model, tree->nodes, scope)) {
        uint32_t parent = model->scopes[scope].parent;
        number = parent == MODEL_NONE ? 0 : number + 1;
        tree->nodes[scope].number = number;
        tree->nodes[scope].depth = parent == MODEL_NONE ? 0 : tree->nodes[parent].depth + 1;
        tree->order[tree->count_with_twins++] = scope;
    }
}

const struct model_tree *model_tree(const struct model *model)
{
    LOCK_CACHE(model);
    if (!model->cache->tree) {
        struct model_tree *tree = ARENA_NEW(model->arena, struct model_tree, 1);
        tree->nodes = ARENA_NEW(model->arena, struct model_node, model->scope_count);
        tree->order = ARENA_NEW(model->arena, uint32_t, model->scope_count);
        find_ranges(model, tree->nodes);
        link_siblings(model, tree);
        number_in_preorder(model, tree, tree->first_root);
        tree->order_count = tree->count_with_twins;
        for (uint32_t i = 0; i < model->twin_count; i++)
            number_in_preorder(model, tree, model->twins[i].scope);
        model->cache->tree = tree;
    }
    return model->cache->tree;
}

const char *model_inline_label(const struct model *model, uint32_t scope,
                               char label[INLINE_LABEL_SIZE])
{
    uint32_t number = scope == MODEL_NONE ? 0 : model_tree(model)->nodes[scope].number;
    char room[TEXT_DIGITS_SIZE];
    stpcpy(stpcpy(label, "INL"), number ? text_digits(room, number, 10, 2) : "RT");
    return label;
}
