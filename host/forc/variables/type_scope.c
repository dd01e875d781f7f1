#include "host/forc/variables/type_scope.h"

#include "common/text.h"
#include "host/forc/variables/fold.h"

struct term *type_scope_find(const struct type_scope *scope, const char *name)
{
    for (const struct environment *entry = scope->environment; entry; entry = entry->outer) {
        if (g_str_equal(entry->name, name))
            return entry->term;
    }
    return NULL;
}

static void define(struct type_scope *scope, const char *name, struct term *term)
{
    struct environment *entry = ARENA_NEW(scope->declarations->arena, struct environment, 1);
    *entry = (struct environment){name, term, scope->environment};
    scope->environment = entry;
}

static struct term *from_syntax(const struct type_scope *scope, const struct syntax *type,
                                int *budget);

// A length that a constant gives.
static struct term *from_constant(const struct type_scope *scope, const struct syntax *path)
{
    struct arena *arena = scope->declarations->arena;
    struct item *item =
        declarations_resolve(scope->declarations, scope->item->module, path, NAMES_OF_VALUES);
    const char *literal = item ? constant_literal(scope->declarations, item) : NULL;
    uint64_t number;
    return literal && literal_word(literal, &number) ? term_number(arena, number)
                                                     : term_hole(arena);
}

static struct term *from_name(const struct type_scope *scope, const struct syntax *type,
                              int *budget)
{
    struct arena *arena = scope->declarations->arena;
    if (type->qualifier && g_str_equal(type->qualifier, "Self")) {
        const struct item *impl = scope->item->owner ? scope->item->owner : scope->item;
        const struct item *associated = item_find_child(impl, type->name, NULL);
        return from_syntax(scope, associated ? associated->type : NULL, budget);
    }
    struct term *term = type->qualifier ? NULL : type_scope_find(scope, type->name);
    if (term)
        return term;
    for (enum primitive kind = 0; kind < PRIMITIVE_COUNT; kind++) {
        if (*type->name == *primitive_names[kind] && g_str_equal(type->name, primitive_names[kind]))
            return term_primitive(arena, kind);
    }
    struct item *item =
        declarations_resolve(scope->declarations, scope->item->module, type, NAMES_OF_TYPES);
    if (!item)
        return from_constant(scope, type);
    if (item->kind == ITEM_ALIAS)
        return from_syntax(&(struct type_scope){scope->declarations, item, NULL}, item->type,
                           budget);
    term = term_named(arena, item);
    uint32_t i = 0;
    for (const struct syntax *given = type->child; given && i < term->count; given = given->next)
        term->arguments[i++] = from_syntax(scope, given, budget);
    return term;
}

static struct term *from_syntax(const struct type_scope *scope, const struct syntax *type,
                                int *budget)
{
    static const enum term_kind kinds[] = {
        [SYNTAX_TUPLE_TYPE] = TERM_TUPLE,         [SYNTAX_ARRAY_TYPE] = TERM_ARRAY,
        [SYNTAX_STRING_TYPE] = TERM_STRING,       [SYNTAX_SLICE_TYPE] = TERM_SLICE,
        [SYNTAX_REFERENCE_TYPE] = TERM_REFERENCE,
    };
    struct arena *arena = scope->declarations->arena;
    uint64_t number;
    if (!type || --*budget < 0)
        return term_hole(arena);
    if (type->kind == SYNTAX_NAMED_TYPE || type->kind == SYNTAX_PATH)
        return from_name(scope, type, budget);
    if (type->kind == SYNTAX_NUMBER && literal_word(type->name, &number))
        return term_number(arena, number);
    if (type->kind < SYNTAX_TUPLE_TYPE || type->kind > SYNTAX_REFERENCE_TYPE)
        return term_hole(arena);
    struct term *term = term_create(arena, kinds[type->kind], syntax_child_count(type));
    uint32_t count = 0;
    SYNTAX_FOR_EACH (part, type->child)
        term->arguments[count++] = from_syntax(scope, part, budget);
    if (term->kind == TERM_REFERENCE)
        term->access = syntax_is(type, "&mut") ? ACCESS_MUTABLE : ACCESS_SHARED;
    // `&[T]` is an address and a length, not a pointer to them.
    bool is_slice = term->kind == TERM_REFERENCE && term->arguments[0]->kind == TERM_SLICE;
    return is_slice ? term->arguments[0] : term;
}

struct term *term_from_syntax(const struct type_scope *scope, const struct syntax *type)
{
    return from_syntax(scope, type, &(int){TERM_WALK_BUDGET});
}

struct type_scope type_scope_enter(const struct declarations *declarations, const struct item *item,
                                   struct term *self)
{
    struct arena *arena = declarations->arena;
    struct type_scope scope = {declarations, item, NULL};
    if (item->owner)
        scope.environment = type_scope_enter(declarations, item->owner, self).environment;
    ITEM_FOR_EACH (generic, item->generics)
        define(&scope, generic->name, term_hole(arena));
    if (item->kind == ITEM_IMPL)
        define(&scope, "Self", term_from_syntax(&scope, item->type));
    else if (item->kind == ITEM_TRAIT)
        define(&scope, "Self", self ? self : term_hole(arena));
    return scope;
}

struct term *term_of_member(const struct declarations *declarations, struct term *named,
                            const struct item *member)
{
    struct type_scope scope = {declarations, named->item, NULL};
    uint32_t i = 0;
    ITEM_FOR_EACH (generic, named->item->generics)
        define(&scope, generic->name, named->arguments[i++]);
    return term_from_syntax(&scope, member->type);
}

struct term *term_member(const struct declarations *declarations, struct term *whole,
                         const char *name, uint32_t *index_ret)
{
    whole = term_resolve(whole);
    uint64_t index;
    if (whole->kind == TERM_TUPLE && text_parse_u64(name, &index) && index < whole->count) {
        *index_ret = (uint32_t)index;
        return whole->arguments[index];
    }
    const struct item *member =
        whole->kind == TERM_NAMED ? item_find_child(whole->item, name, index_ret) : NULL;
    return member && member->kind == ITEM_MEMBER ? term_of_member(declarations, whole, member)
                                                 : NULL;
}
