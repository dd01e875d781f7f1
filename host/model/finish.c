// The parts of a model that follow from the rest.
#include <stdlib.h>

#include "host/model/code.h"
#include "host/model/tree.h"
#include "host/model/twins.h"
#include "host/model/validate.h"

struct sibling {
    uint32_t line, column, low, scope;
};

static int compare_siblings(const void *left, const void *right)
{
    const struct sibling *a = left, *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->low > b->low) - (a->low < b->low);
}

// Numbers the calls on each line from left to right.
static void discriminate_children(struct model *model, const struct model_node *nodes,
                                  uint32_t parent, struct sibling *siblings)
{
    size_t count = 0;
    for (uint32_t it = nodes[parent].first_child; it != MODEL_NONE; it = nodes[it].next_sibling) {
        const struct model_scope *scope = &model->scopes[it];
        siblings[count++] = (struct sibling){scope->call.line, scope->call.column, scope->low, it};
    }
    qsort(siblings, count, sizeof *siblings, compare_siblings);
    for (size_t i = 1; i < count; i++) {
        if (siblings[i].line == siblings[i - 1].line)
            model->scopes[siblings[i].scope].discriminator =
                model->scopes[siblings[i - 1].scope].discriminator + 1;
    }
}

static void discriminate(struct model *model, const struct model_tree *tree)
{
    g_autofree struct sibling *siblings = g_new(struct sibling, model->scope_count);
    for (uint32_t i = 0; i < tree->count_with_twins; i++)
        discriminate_children(model, tree->nodes, tree->order[i], siblings);
    for (uint32_t i = 0; i < model_all_rows(model); i++) {
        struct model_row *row = &model->rows[i];
        bool placed = row->scope != MODEL_NONE && row->position.line;
        row->discriminator = placed ? MIN(model->scopes[row->scope].discriminator, UINT16_MAX) : 0;
    }
}

bool model_finish(struct model *model, GError **error)
{
    for (uint32_t i = 0; i < model->scope_count; i++)
        model->scopes[i].low = model->scopes[i].high = model->scopes[i].discriminator = 0;
    if (!model_link_twins(model, error) || !model_check_references(model, error))
        return false;
    const struct model_tree *tree = model_tree(model);
    for (uint32_t i = 0; i < model->scope_count; i++) {
        struct model_range extent = model_node_extent(&tree->nodes[i]);
        model->scopes[i].low = extent.low;
        model->scopes[i].high = extent.high;
    }
    discriminate(model, tree);
    if (model->bytecode)
        code_hash(model->bytecode, model->bytecode_size, model->code_hash);
    return model_check_texts(model, error);
}
