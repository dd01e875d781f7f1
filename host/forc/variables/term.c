#include "host/forc/variables/term.h"

#include <string.h>

#include "common/text.h"

// Terms share their parts, so a small one can stand for a huge tree. Walks stop after this many
// steps.
enum { WALK_BUDGET = 2000 };

const char *const primitive_names[PRIMITIVE_COUNT] = {
    "bool", "u8", "u16", "u32", "u64", "u256", "b256", "raw_ptr", "raw_slice", "str",
};

struct term *term_create(struct arena *arena, enum term_kind kind, uint32_t count)
{
    struct term *term = arena_alloc(arena, 1, sizeof *term + count * sizeof(struct term *));
    term->kind = kind;
    term->count = count;
    return term;
}

struct term *term_hole(struct arena *arena)
{
    return term_create(arena, TERM_HOLE, 0);
}

struct term *term_primitive(struct arena *arena, enum primitive primitive)
{
    struct term *term = term_create(arena, TERM_PRIMITIVE, 0);
    term->number = primitive;
    return term;
}

struct term *term_number(struct arena *arena, uint64_t number)
{
    struct term *term = term_create(arena, TERM_NUMBER, 0);
    term->number = number;
    return term;
}

struct term *term_around(struct arena *arena, enum term_kind kind, struct term *inner)
{
    struct term *term = term_create(arena, kind, 1);
    term->arguments[0] = inner;
    return term;
}

struct term *term_named(struct arena *arena, struct item *item)
{
    uint32_t count = 0;
    ITEM_FOR_EACH (generic, item->generics)
        count++;
    struct term *term = term_create(arena, TERM_NAMED, count);
    term->item = item;
    for (uint32_t i = 0; i < count; i++)
        term->arguments[i] = term_hole(arena);
    return term;
}

struct term *term_resolve(struct term *term)
{
    while (term->same_as) {
        if (term->same_as->same_as)
            term->same_as = term->same_as->same_as;
        term = term->same_as;
    }
    return term;
}

static bool same_head(const struct term *left, const struct term *right)
{
    return left->kind == right->kind && left->count == right->count &&
           left->number == right->number && left->item == right->item &&
           left->layout == right->layout;
}

static bool is_integer(const struct term *term)
{
    return term->kind == TERM_INTEGER_HOLE ||
           (term->kind == TERM_PRIMITIVE && term->number >= PRIMITIVE_U8 &&
            term->number <= PRIMITIVE_U256);
}

static bool may_equal(struct term *left, struct term *right, int *budget)
{
    left = term_resolve(left);
    right = term_resolve(right);
    if (left == right || left->kind == TERM_HOLE || right->kind == TERM_HOLE)
        return true;
    if (left->kind == TERM_INTEGER_HOLE || right->kind == TERM_INTEGER_HOLE)
        return is_integer(left) && is_integer(right);
    if (--*budget < 0 || !same_head(left, right))
        return false;
    for (uint32_t i = 0; i < left->count; i++) {
        if (!may_equal(left->arguments[i], right->arguments[i], budget))
            return false;
    }
    return true;
}

bool term_may_equal(struct term *left, struct term *right)
{
    return may_equal(left, right, &(int){WALK_BUDGET});
}

static bool may_contain(struct term *term, const struct term *hole, int *budget)
{
    term = term_resolve(term);
    bool found = term == hole || --*budget < 0;
    for (uint32_t i = 0; i < term->count && !found; i++)
        found = may_contain(term->arguments[i], hole, budget);
    return found;
}

static void unify(struct term *left, struct term *right, int *budget)
{
    left = term_resolve(left);
    right = term_resolve(right);
    if (left == right || --*budget < 0)
        return;
    if (right->kind < left->kind) {
        unify(right, left, budget);
    } else if (left->kind == TERM_HOLE || (left->kind == TERM_INTEGER_HOLE && is_integer(right))) {
        if (!may_contain(right, left, budget))
            left->same_as = right;
    } else if (same_head(left, right)) {
        for (uint32_t i = 0; i < left->count; i++)
            unify(left->arguments[i], right->arguments[i], budget);
    }
}

void term_unify(struct term *left, struct term *right)
{
    if (term_may_equal(left, right))
        unify(left, right, &(int){WALK_BUDGET});
}

static struct term *generalize(struct arena *arena, struct term *left, struct term *right,
                               int *budget)
{
    left = term_resolve(left);
    right = term_resolve(right);
    if (left->kind == TERM_INTEGER_HOLE && is_integer(right) && right->number == PRIMITIVE_U64)
        return right;
    if (right->kind == TERM_INTEGER_HOLE && is_integer(left) && left->number == PRIMITIVE_U64)
        return left;
    if (--*budget < 0 || !same_head(left, right))
        return term_hole(arena);
    struct term *common = term_create(arena, left->kind, left->count);
    common->number = left->number;
    common->item = left->item;
    common->layout = left->layout;
    for (uint32_t i = 0; i < left->count; i++)
        common->arguments[i] = generalize(arena, left->arguments[i], right->arguments[i], budget);
    return common;
}

struct term *term_generalize(struct arena *arena, struct term *left, struct term *right)
{
    return generalize(arena, left, right, &(int){WALK_BUDGET});
}

struct term *term_of_literal(struct arena *arena, const char *literal)
{
    enum { B256_DIGITS = 64 };
    const char *suffix = strchr(literal, 'u');
    if (*literal == '"' || !g_ascii_isdigit(*literal))
        return term_primitive(arena, *literal == '"' ? PRIMITIVE_STR : PRIMITIVE_BOOL);
    for (enum primitive kind = PRIMITIVE_U8; suffix && kind <= PRIMITIVE_U256; kind++) {
        if (g_str_equal(suffix, primitive_names[kind]))
            return term_primitive(arena, kind);
    }
    size_t digits = 0;
    for (const char *at = literal; *at; at++)
        digits += *at != '_';
    if (g_str_has_prefix(literal, "0x") && digits == 2 + B256_DIGITS)
        return term_primitive(arena, PRIMITIVE_B256);
    return term_create(arena, TERM_INTEGER_HOLE, 0);
}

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
    // `&[T]` is an address and a length, not a pointer to them.
    bool is_slice = term->kind == TERM_REFERENCE && term->arguments[0]->kind == TERM_SLICE;
    return is_slice ? term->arguments[0] : term;
}

struct term *term_from_syntax(const struct type_scope *scope, const struct syntax *type)
{
    return from_syntax(scope, type, &(int){WALK_BUDGET});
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
