// Gives a type to each node and variable of one copy of a function, by unification.
#include "host/forc/variables/recovery.h"

struct inference {
    struct recovery *recovery;
    struct instance *instance;
    struct arena *arena;
    GArray *mutations;
};

static struct term *infer(struct inference *inference, const struct syntax *node);

bool call_may_change(const struct recovery *recovery, const struct meaning *call, uint32_t argument)
{
    const struct syntax_function *signature =
        call->callee ? item_signature(recovery->arena, call->callee) : NULL;
    return !signature || argument >= signature->parameter_count ||
           syntax_variable(signature, argument)->is_mutable;
}

static void note_mutation(struct inference *inference, const struct syntax *place, uint32_t at)
{
    const struct syntax_variable *variable = syntax_place_variable(place);
    if (variable && variable->is_mutable)
        g_array_append_vals(inference->mutations,
                            &(struct mutation){&inference->instance->bindings[variable->index], at},
                            1);
}

static struct term *behind_references(struct term *term)
{
    for (term = term_resolve(term); term->kind == TERM_REFERENCE;)
        term = term_resolve(term->arguments[0]);
    return term;
}

static struct term *member_or_hole(struct inference *inference, struct term *whole,
                                   const char *name)
{
    uint32_t index;
    struct term *member = term_member(inference->recovery->declarations, whole, name, &index);
    return member ? member : term_hole(inference->arena);
}

static struct term *tuple_of_holes(struct inference *inference, const struct syntax *node)
{
    uint32_t count = syntax_child_count(node);
    struct term *tuple = term_create(inference->arena, TERM_TUPLE, count);
    for (uint32_t i = 0; i < count; i++)
        tuple->arguments[i] = term_hole(inference->arena);
    return tuple;
}

// The struct that a literal or a pattern names.
static struct term *named_struct(struct inference *inference, const struct syntax *node)
{
    struct syntax *path = arena_copy(inference->arena, node, sizeof *node);
    path->kind = SYNTAX_NAMED_TYPE;
    path->child = node->generics;
    return term_from_syntax(&inference->instance->scope, path);
}

static void infer_pattern(struct inference *inference, const struct syntax *pattern,
                          struct term *type)
{
    meaning_of(inference->instance, pattern)->type = type;
    if (pattern->kind == SYNTAX_BINDER)
        term_unify(inference->instance->bindings[pattern->variable->index].type, type);
    else if (pattern->kind == SYNTAX_STRUCT_PATTERN)
        term_unify(type, named_struct(inference, pattern));
    else if (pattern->kind == SYNTAX_VARIANT_PATTERN && term_is_hole(type))
        term_unify(type, infer_path(inference->recovery, inference->instance, pattern));
    struct term *tuple =
        pattern->kind == SYNTAX_TUPLE_PATTERN ? tuple_of_holes(inference, pattern) : NULL;
    if (tuple)
        term_unify(type, tuple);
    uint32_t i = 0;
    SYNTAX_FOR_EACH (part, pattern->child) {
        const char *name = pattern->kind == SYNTAX_VARIANT_PATTERN ? pattern->name : part->label;
        infer_pattern(inference, part,
                      tuple  ? tuple->arguments[i++]
                      : name ? member_or_hole(inference, type, name)
                             : type);
    }
}

static struct term *storage_key_of(struct inference *inference, struct term *stored)
{
    struct item *key = declarations_standard(inference->recovery->declarations, "StorageKey");
    struct term *term = key ? term_named(inference->arena, key) : NULL;
    if (!term || term->count != 1)
        return term_hole(inference->arena);
    term->arguments[0] = stored;
    return term;
}

static struct term *infer_storage_field(struct inference *inference, const struct syntax *node)
{
    const struct declarations *declarations = inference->recovery->declarations;
    const struct module *module = inference->instance->item->module;
    const struct syntax *space = node->child;
    const char *name = space->qualifier
                           ? arena_printf(inference->arena, "%s::%s", space->name, node->name)
                           : node->name;
    struct item *field = declarations_named(declarations, name);
    while (field && (field->kind != ITEM_STORAGE || field->module != module))
        field = field->namesake;
    return storage_key_of(
        inference,
        field ? term_from_syntax(&(struct type_scope){declarations, field, NULL}, field->type)
              : term_hole(inference->arena));
}

static bool is_storage_access(const struct syntax *node)
{
    while (node->kind == SYNTAX_FIELD)
        node = node->child;
    return node->kind == SYNTAX_STORAGE;
}

static struct term *infer_field(struct inference *inference, const struct syntax *node)
{
    struct term *whole = behind_references(infer(inference, node->child));
    if (node->child->kind == SYNTAX_STORAGE)
        return infer_storage_field(inference, node);
    if (is_storage_access(node) && whole->count == 1)
        return storage_key_of(inference,
                              member_or_hole(inference, whole->arguments[0], node->name));
    return member_or_hole(inference, whole, node->name);
}

static struct term *infer_array(struct inference *inference, const struct syntax *node)
{
    struct term *array = term_create(inference->arena, TERM_ARRAY, 2);
    array->arguments[0] = term_hole(inference->arena);
    uint64_t count = 0;
    SYNTAX_FOR_EACH (element, node->child) {
        struct term *type = infer(inference, element);
        if (node->kind == SYNTAX_ARRAY || count == 0)
            term_unify(array->arguments[0], type);
        count++;
    }
    array->arguments[1] = node->kind == SYNTAX_ARRAY
                              ? term_number(inference->arena, count)
                              : term_from_syntax(&inference->instance->scope, node->child->next);
    return array;
}

static struct term *infer_struct(struct inference *inference, const struct syntax *node)
{
    struct term *whole = named_struct(inference, node);
    SYNTAX_FOR_EACH (field, node->child)
        term_unify(infer(inference, field),
                   member_or_hole(inference, whole, field->label ? field->label : ""));
    return whole;
}

static struct term *infer_unary(struct inference *inference, const struct syntax *node)
{
    struct term *type = infer(inference, node->child);
    if (meaning_of(inference->instance, node)->callee)
        infer_call(inference->recovery, inference->instance, node);
    for (size_t i = strlen(node->name); i-- > 0;) {
        const char *sign = &node->name[i];
        if (*sign == '&') {
            type = term_around(inference->arena, TERM_REFERENCE, type);
            type->access = g_str_equal(sign, "&mut") ? ACCESS_MUTABLE : ACCESS_SHARED;
        } else if (*sign == '*') {
            type = term_resolve(type)->kind == TERM_REFERENCE ? term_resolve(type)->arguments[0]
                                                              : term_hole(inference->arena);
        }
    }
    return type;
}

static struct term *infer_operator(struct inference *inference, const struct syntax *node)
{
    static const char *const tests[] = {"==", "!=", "<", ">", "<=", ">=", "&&", "||", NULL};
    struct term *left = infer(inference, node->child), *right = infer(inference, node->child->next);
    if (!g_str_has_prefix(node->name, "<<") && !g_str_has_prefix(node->name, ">>") &&
        !syntax_is(node, "**"))
        term_unify(left, right);
    if (meaning_of(inference->instance, node)->callee)
        infer_call(inference->recovery, inference->instance, node);
    if (node->kind == SYNTAX_ASSIGN)
        note_mutation(inference, node->child, node->end);
    return g_strv_contains(tests, node->name) ? term_primitive(inference->arena, PRIMITIVE_BOOL)
                                              : left;
}

static struct term *infer_called(struct inference *inference, const struct syntax *node)
{
    SYNTAX_FOR_EACH (argument, node->child)
        infer(inference, argument);
    struct term *result = infer_call(inference->recovery, inference->instance, node);
    uint32_t i = 0;
    SYNTAX_FOR_EACH (argument, node->child) {
        if (call_may_change(inference->recovery, meaning_of(inference->instance, node), i++) &&
            !syntax_names_no_function(node))
            note_mutation(inference, argument, node->end);
    }
    return result;
}

static struct term *infer_branches(struct inference *inference, const struct syntax *node)
{
    struct term *subject = infer(inference, node->child), *result = term_hole(inference->arena);
    SYNTAX_FOR_EACH (branch, node->child->next) {
        bool is_arm = branch->kind == SYNTAX_ARM;
        if (is_arm)
            infer_pattern(inference, branch->child, subject);
        term_unify(result, infer(inference, is_arm ? branch->child->next : branch));
    }
    return result;
}

static struct term *infer_declaration(struct inference *inference, const struct syntax *node)
{
    struct term *type = infer(inference, node->child);
    if (node->kind == SYNTAX_FOR) {
        type = infer_iterator_item(inference->recovery, type);
    } else if (node->type) {
        struct term *declared = term_from_syntax(&inference->instance->scope, node->type);
        term_unify(declared, type);
        type = declared;
    }
    infer_pattern(inference, node->child->next, type);
    if (node->kind == SYNTAX_FOR)
        infer(inference, node->child->next->next);
    return term_hole(inference->arena);
}

// What has no value of its own, or none that we can type, has a hole.
static struct term *infer_other(struct inference *inference, const struct syntax *node)
{
    struct term *first = NULL, *last = NULL;
    SYNTAX_FOR_EACH (part, node->child) {
        last = infer(inference, part);
        first = first ? first : behind_references(last);
    }
    if (node->kind == SYNTAX_RETURN && last)
        term_unify(inference->instance->result, last);
    if (node->kind == SYNTAX_BLOCK && node->has_value && last)
        return last;
    if (node->kind == SYNTAX_INDEX && first &&
        (first->kind == TERM_ARRAY || first->kind == TERM_SLICE))
        return first->arguments[0];
    return term_from_syntax(&inference->instance->scope,
                            node->kind == SYNTAX_ASM ? node->type : NULL);
}

static struct term *infer_node(struct inference *inference, const struct syntax *node)
{
    switch (node->kind) {
    case SYNTAX_NUMBER:
    case SYNTAX_BOOL:
    case SYNTAX_STRING:
        return term_of_literal(inference->arena, node->name);
    case SYNTAX_LOCAL:
        return inference->instance->bindings[node->variable->index].type;
    case SYNTAX_PATH:
        return infer_path(inference->recovery, inference->instance, node);
    case SYNTAX_CALL:
    case SYNTAX_METHOD:
        return infer_called(inference, node);
    case SYNTAX_FIELD:
        return infer_field(inference, node);
    case SYNTAX_STRUCT:
        return infer_struct(inference, node);
    case SYNTAX_TUPLE: {
        struct term *tuple = tuple_of_holes(inference, node);
        uint32_t i = 0;
        SYNTAX_FOR_EACH (part, node->child)
            tuple->arguments[i++] = infer(inference, part);
        return tuple;
    }
    case SYNTAX_ARRAY:
    case SYNTAX_REPEAT:
        return infer_array(inference, node);
    case SYNTAX_UNARY:
        return infer_unary(inference, node);
    case SYNTAX_BINARY:
    case SYNTAX_ASSIGN:
        return infer_operator(inference, node);
    case SYNTAX_IF:
    case SYNTAX_MATCH:
        return infer_branches(inference, node);
    case SYNTAX_LET:
    case SYNTAX_FOR:
        return infer_declaration(inference, node);
    default:
        return infer_other(inference, node);
    }
}

static struct term *infer(struct inference *inference, const struct syntax *node)
{
    return meaning_of(inference->instance, node)->type = infer_node(inference, node);
}

void infer_types(struct recovery *recovery, struct instance *instance)
{
    const struct syntax_function *syntax = instance->syntax;
    const struct meaning *call =
        instance->call ? meaning_of(instance->parent, instance->call) : NULL;
    if (call && call->callee == instance->item && call->type)
        instance->scope =
            (struct type_scope){recovery->declarations, instance->item, call->callee_generics};
    else if (!instance->scope.item)
        instance->scope = type_scope_enter(recovery->declarations, instance->item, NULL);

    struct term *self = type_scope_find(&instance->scope, "Self");
    for (uint32_t i = 0; i < syntax->variables->len; i++) {
        const struct syntax *type = syntax_variable(syntax, i)->type;
        instance->bindings[i].type = i < syntax->parameter_count && !type && self
                                         ? self
                                         : term_from_syntax(&instance->scope, type);
    }
    instance->result = term_from_syntax(&instance->scope, syntax->result);
    struct inference inference = {recovery, instance, recovery->arena,
                                  g_array_new(false, false, sizeof(struct mutation))};
    term_unify(instance->result, infer(&inference, syntax->body));
    instance->mutation_count = inference.mutations->len;
    instance->mutations = arena_adopt_array(recovery->scratch, inference.mutations);
}
