// Checks inferred types against those of the IR.
#include "host/forc/variables/recovery.h"

static void fill_holes(struct recovery *recovery, struct term *term, const struct ir_type *layout)
{
    term = term_resolve(term);
    if (term->type)
        return;
    if (term_is_hole(term)) {
        // A word may be any of three integers, so an integer hole stays open for it.
        if (term->kind == TERM_HOLE || layout->size != WORD_SIZE)
            term_unify(term, term_of_layout(recovery->arena, layout));
        return;
    }
    const struct ir_type *parts = ir_type_variants(layout) ? ir_type_variants(layout) : layout;
    if (term->kind == TERM_ARRAY || term->kind == TERM_STRING)
        term_unify(term->arguments[term->count - 1], term_number(recovery->arena, layout->count));
    const struct item *member =
        term->kind == TERM_NAMED && term->count > 0 ? term->item->children : NULL;
    for (uint32_t i = 0; i < parts->member_count; i++) {
        if (member) {
            fill_holes(recovery, term_of_member(recovery->declarations, term, member),
                       parts->members[i].type);
            member = member->next;
        } else if (term->kind != TERM_NAMED && i < term->count) {
            fill_holes(recovery, term->arguments[i], parts->members[i].type);
        }
    }
}

static bool matches(const struct recovery *recovery, uint32_t index, const struct ir_type *layout)
{
    const struct type *type = variable_table_type(recovery->table, index);
    if (type->size != ir_type_value_size(layout))
        return false;
    const struct ir_type *parts = type->kind == TYPE_ENUM ? ir_type_variants(layout) : layout;
    switch (type->kind) {
    case TYPE_BOOL:
        return layout->kind == IR_TYPE_BOOL;
    case TYPE_UNSIGNED:
    case TYPE_B256:
        return layout->kind == IR_TYPE_UINT || layout->kind == IR_TYPE_B256;
    case TYPE_RAW_POINTER:
    case TYPE_REFERENCE:
        return layout->kind == IR_TYPE_POINTER || layout->kind == IR_TYPE_UINT;
    case TYPE_ARRAY:
        return layout->kind == IR_TYPE_ARRAY &&
               matches(recovery, type->element, layout->members[0].type);
    case TYPE_ENUM:
        if (!parts)
            return layout->kind == IR_TYPE_STRUCT && type->size == WORD_SIZE;
        break;
    case TYPE_TUPLE:
    case TYPE_STRUCT:
        if (type->size == 0)
            return true;
        break;
    default:
        return true;
    }
    if (parts->member_count != type->member_count || parts->kind < IR_TYPE_STRUCT)
        return false;
    for (uint32_t i = 0; i < type->member_count; i++) {
        if (!matches(recovery, type_member_at(recovery->table, type, i)->type,
                     parts->members[i].type))
            return false;
    }
    return true;
}

bool type_fits(struct recovery *recovery, struct term *term, const struct ir_type *layout)
{
    if (!layout)
        return false;
    fill_holes(recovery, term, layout);
    uint32_t type = layout_type(recovery->layouts, term);
    return type != MODEL_NONE && matches(recovery, type, layout);
}
