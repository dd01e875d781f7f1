// What a value is made of, for when the compiler keeps it nowhere as a whole.
#include "host/forc/variables/binder.h"

// The part must fill its room, which an inferred type that is wrong or open would not.
static void put_member(struct binder *binder, struct symbol *whole, const char *name,
                       struct symbol *part)
{
    struct recovery *recovery = binder->recovery;
    uint32_t offset, index;
    struct term *member = term_member(recovery->declarations, whole->type, name, &index);
    if (member && term_may_equal(member, part->type) &&
        member_offset(recovery, whole->type, name, &offset))
        symbol_put(recovery, whole, offset, part);
}

static void put_variant(struct binder *binder, const struct syntax *node, struct symbol *symbol)
{
    struct recovery *recovery = binder->recovery;
    uint32_t index;
    if (!term_member(recovery->declarations, symbol->type, node->name, &index))
        return;
    struct symbol *tag = symbol_create(recovery, term_primitive(recovery->arena, PRIMITIVE_U64));
    tag->is_constant = true;
    tag->constant = index;
    symbol_put(recovery, symbol, 0, tag);
    if (node->child)
        put_member(binder, symbol, node->name, symbol_at(binder->instance, node->child));
}

static void put_elements(struct binder *binder, const struct syntax *node, struct symbol *symbol,
                         struct type layout)
{
    const struct syntax *element = node->child;
    for (uint32_t i = 0; element && layout.count <= PIECE_LIMIT && i < layout.count; i++) {
        symbol_put(binder->recovery, symbol, i * (layout.size / layout.count),
                   symbol_at(binder->instance, element));
        element = node->kind == SYNTAX_ARRAY ? element->next : element;
    }
}

void parts_of_literal(struct binder *binder, const struct syntax *node, struct symbol *symbol)
{
    const struct type *layout = symbol_layout(binder->recovery, symbol);
    if (!layout)
        return;
    if (layout->kind == TYPE_ENUM && (node->kind == SYNTAX_PATH || node->kind == SYNTAX_CALL)) {
        put_variant(binder, node, symbol);
    } else if (node->kind == SYNTAX_ARRAY || node->kind == SYNTAX_REPEAT) {
        put_elements(binder, node, symbol, *layout);
    } else if (node->kind == SYNTAX_STRUCT || node->kind == SYNTAX_TUPLE) {
        unsigned position = 0;
        SYNTAX_FOR_EACH (field, node->child) {
            char number[12];
            g_snprintf(number, sizeof number, "%u", position++);
            put_member(binder, symbol, field->label ?: number, symbol_at(binder->instance, field));
        }
    }
}

struct symbol *parts_after_assignment(struct binder *binder, const struct syntax *place,
                                      struct symbol *value)
{
    if (place->kind == SYNTAX_LOCAL)
        return value;
    // Reading the place gave it a symbol, which lies in the variable's if its offset is known.
    const struct symbol *old = symbol_at(binder->instance, place);
    const struct type *layout = symbol_layout(binder->recovery, old);
    if (!layout || !term_may_equal(old->type, value->type))
        return NULL;
    uint32_t offset = 0, size = layout->size;
    for (; place->kind != SYNTAX_LOCAL; place = place->child) {
        const struct symbol *part = symbol_at(binder->instance, place);
        if (part->whole != symbol_at(binder->instance, place->child))
            return NULL;
        offset += part->offset;
    }
    struct binding *binding = binding_of(binder->instance, place->variable);
    struct symbol *changed = symbol_create(binder->recovery, binding->type);
    changed->before = binding->current;
    changed->changed_start = offset;
    changed->changed_end = offset + size;
    symbol_put(binder->recovery, changed, offset, value);
    return changed;
}
