// The scopes of a model as a tree in address order, with their extents and inline numbers.
#pragma once

#include "host/model/model.h"

struct model_range {
    uint32_t low, high;
};

// Scopes with no instruction are linked to nothing and have no ranges.
struct model_node {
    uint32_t first_child, next_sibling; // by lowest address; compiled functions are siblings too
    uint32_t depth;                     // 0 for a compiled function
    uint32_t number; // INL01 is 1. Counts in preorder within each compiled function, which is 0
    uint32_t instruction_count; // in it and below it
    uint32_t range_count;
    struct model_range *ranges; // ascending, and never adjacent
};

struct model_tree {
    struct model_node *nodes; // by scope
    uint32_t first_root;      // MODEL_NONE if there are no functions
    // The scopes that have instructions, in preorder. Their DWARF entries come in this order.
    // Those of twins follow, up to `count_with_twins`: they have no entries and no siblings.
    uint32_t *order;
    uint32_t order_count, count_with_twins;
};

// Built on first use, in linear time. The model owns it.
const struct model_tree *model_tree(const struct model *model);

// From its lowest address to the end of its highest instruction. Zeros if it has none.
static inline struct model_range model_node_extent(const struct model_node *node)
{
    if (!node->range_count)
        return (struct model_range){0, 0};
    return (struct model_range){node->ranges[0].low, node->ranges[node->range_count - 1].high};
}

enum { INLINE_LABEL_SIZE = 16 };

// Writes and returns the name that every view gives the scope: INL01, or INLRT for a compiled one.
const char *model_inline_label(const struct model *model, uint32_t scope,
                               char label[INLINE_LABEL_SIZE]);

// One step from the scope `*from` or `*to` towards the scope that holds both, which may be
// MODEL_NONE. They must differ. Returns true if it was `*from` that went up, leaving the scope in
// `*scope_ret`, and false if it was `*to`, so that going from one to the other enters that scope.
static inline bool model_step_to_common_scope(const struct model *model, uint32_t *from,
                                              uint32_t *to, uint32_t *scope_ret)
{
    // Parents come first, so the later of the two cannot hold the other. MODEL_NONE wraps to 0.
    bool leaves = *from + 1 > *to + 1;
    uint32_t *later = leaves ? from : to;
    *scope_ret = *later;
    *later = model->scopes[*later].parent;
    return leaves;
}
