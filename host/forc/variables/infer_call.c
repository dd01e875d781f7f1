// The types of calls and paths. The compiler's output names most callees; those that it has
// optimized away are looked up.
#include "host/forc/variables/recovery.h"

// A call as a signature sees it.
struct inferred_call {
    const struct syntax *node; // NULL for one that only the compiler makes
    const struct instance *caller;
    struct term *self;
};

static struct term *argument_type(const struct inferred_call *call, const struct syntax *argument)
{
    return meaning_of(call->caller, argument)->type;
}

// Returns the result's type, or NULL if the arguments cannot be those of this function. With
// `generics_ret` it also takes the arguments to have the parameters' types.
static struct term *apply(struct recovery *recovery, const struct inferred_call *call,
                          struct item *function, const struct environment **generics_ret)
{
    const struct syntax_function *signature = item_signature(recovery->arena, function);
    struct type_scope scope = type_scope_enter(recovery->declarations, function, call->self);
    struct term *self = type_scope_find(&scope, "Self");
    if (self && call->self) {
        if (!generics_ret && !term_may_equal(self, call->self))
            return NULL;
        term_unify(self, generics_ret ? call->self
                                      : term_generalize(recovery->arena, call->self, call->self));
    }
    const struct syntax *given = call->node ? call->node->generics : NULL;
    for (const struct item *generic = function->generics; generic && given;
         generic = generic->next, given = given->next)
        term_unify(type_scope_find(&scope, generic->name),
                   term_from_syntax(&call->caller->scope, given));

    const struct syntax *argument = call->node ? call->node->child : NULL;
    // The receiver of a contract call is no argument of the method.
    if (argument && call->node->kind == SYNTAX_METHOD && term_is_abi(argument_type(call, argument)))
        argument = argument->next;
    for (uint32_t i = 0; argument && i < signature->parameter_count;
         i++, argument = argument->next) {
        const struct syntax *type = syntax_variable(signature, i)->type;
        struct term *parameter = type || !self ? term_from_syntax(&scope, type) : self;
        if (generics_ret)
            term_unify(parameter, argument_type(call, argument));
        else if (type && !term_may_equal(parameter, argument_type(call, argument)))
            return NULL;
    }
    if (generics_ret)
        *generics_ret = scope.environment;
    return signature->result ? term_from_syntax(&scope, signature->result)
                             : term_create(recovery->arena, TERM_TUPLE, 0);
}

// A cheap test that spares most impls a closer look.
static bool may_be_for(const struct item *owner, const struct term *self)
{
    if (owner->kind == ITEM_TRAIT)
        return true;
    switch (owner->type->kind) {
    case SYNTAX_OTHER: // `!`, which has no values
        return false;
    case SYNTAX_TUPLE_TYPE:
        return self->kind == TERM_TUPLE && self->count == syntax_child_count(owner->type);
    case SYNTAX_ARRAY_TYPE:
        return self->kind == TERM_ARRAY;
    case SYNTAX_STRING_TYPE:
        return self->kind == TERM_STRING;
    default:
        break;
    }
    if (owner->type->kind != SYNTAX_NAMED_TYPE || self->kind == TERM_INTEGER_HOLE)
        return true;
    ITEM_FOR_EACH (generic, owner->generics) {
        if (syntax_is(owner->type, generic->name))
            return true;
    }
    return (self->kind == TERM_NAMED && syntax_is(owner->type, self->item->name)) ||
           (self->kind == TERM_PRIMITIVE && syntax_is(owner->type, primitive_names[self->number]));
}

// A contract may have several `impl Contract` blocks.
static bool is_same_abi(const struct item *a, const struct item *b)
{
    return a->module == b->module && g_str_equal(a->name, b->name);
}

enum access_fit { FIT_NONE, FIT_COERCED, FIT_EXACT };

// How the references around `self` suit those of the type that a method is for.
static enum access_fit fit_access(const struct recovery *recovery, const struct item *method,
                                  struct term *self)
{
    enum access_fit fit = FIT_EXACT;
    if (term_resolve(self)->kind != TERM_REFERENCE)
        return fit;
    struct type_scope scope = type_scope_enter(recovery->declarations, method, self);
    struct term *wanted = term_resolve(type_scope_find(&scope, "Self"));
    for (self = term_resolve(self); self->kind == TERM_REFERENCE && wanted->kind == TERM_REFERENCE;
         self = term_resolve(self->arguments[0]), wanted = term_resolve(wanted->arguments[0])) {
        if (self->access != ACCESS_UNKNOWN && self->access != wanted->access)
            fit = MIN(fit, self->access == ACCESS_MUTABLE ? FIT_COERCED : FIT_NONE);
    }
    return fit;
}

// Looks in impls, then in traits. Returns what the results of those that suit have in common, or
// NULL if none does.
static struct term *find_methods(struct recovery *recovery, const struct inferred_call *call,
                                 const char *name, GPtrArray *suited)
{
    static const enum item_kind owners[] = {ITEM_IMPL, ITEM_TRAIT};
    const struct term *self = term_resolve(call->self);
    bool is_remote = term_is_abi(call->self);
    struct term *common = NULL;
    enum access_fit best = FIT_COERCED;
    for (size_t i = is_remote; self->kind != TERM_HOLE && !common && i < G_N_ELEMENTS(owners);
         i++) {
        for (struct item *item = declarations_named(recovery->declarations, name); item;
             item = item->namesake) {
            if (item->kind != ITEM_FUNCTION || !item->owner || item->owner->kind != owners[i] ||
                !may_be_for(item->owner, self) ||
                (is_remote && !is_same_abi(item->owner, self->item)))
                continue;
            struct term *result = apply(recovery, call, item, NULL);
            enum access_fit fit = result ? fit_access(recovery, item, call->self) : FIT_NONE;
            if (fit > best) {
                g_ptr_array_set_size(suited, 0);
                common = NULL;
                best = fit;
            }
            if (fit == best) {
                g_ptr_array_add(suited, item);
                common = common ? term_generalize(recovery->arena, common, result) : result;
            }
        }
    }
    return common;
}

// For a receiver of a type that is not known: the result that a trait declares for the method, if
// every function of that name is written with the same.
static struct term *declared_result(struct recovery *recovery, const struct inferred_call *call,
                                    const char *name)
{
    const struct syntax *result = NULL;
    struct item *declared = NULL;
    for (struct item *item = declarations_named(recovery->declarations, name); item;
         item = item->namesake) {
        if (item->kind != ITEM_FUNCTION || !item->owner)
            continue;
        const struct syntax *own = item_signature(recovery->arena, item)->result;
        if (!own || own->kind != SYNTAX_NAMED_TYPE || own->child ||
            (result && !syntax_is(own, result->name)))
            return NULL;
        result = own;
        declared = item->owner->kind == ITEM_TRAIT ? item : declared;
    }
    return declared ? apply(recovery, call, declared, NULL) : NULL;
}

static struct term *apply_method(struct recovery *recovery, const struct inferred_call *call,
                                 const char *name, struct meaning *meaning)
{
    g_autoptr(GPtrArray) suited = g_ptr_array_new();
    struct term *common = find_methods(recovery, call, name, suited);
    meaning->callee = suited->len == 1 ? suited->pdata[0] : NULL;
    if (meaning->callee)
        return apply(recovery, call, meaning->callee, &meaning->callee_generics);
    if (term_resolve(call->self)->kind == TERM_HOLE)
        common = declared_result(recovery, call, name);
    return common ? common : term_hole(recovery->arena);
}

static struct term *infer_intrinsic(struct recovery *recovery, const struct inferred_call *call)
{
    static const struct {
        const char *name;
        enum primitive result;
    } fixed[] = {
        {"__size_of", PRIMITIVE_U64},
        {"__size_of_val", PRIMITIVE_U64},
        {"__size_of_str_array", PRIMITIVE_U64},
        {"__addr_of", PRIMITIVE_RAW_PTR},
        {"__alloc", PRIMITIVE_RAW_PTR},
        {"__eq", PRIMITIVE_BOOL},
        {"__lt", PRIMITIVE_BOOL},
        {"__gt", PRIMITIVE_BOOL},
    };
    static const char *const like_argument[] = {"__dbg", "__add", "__sub", "__mul", "__div",
                                                "__mod", "__and", "__or",  "__xor", "__lsh",
                                                "__rsh", "__not", NULL};
    const struct syntax *node = call->node, *generic = node->generics;
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++) {
        if (syntax_is(node, fixed[i].name))
            return term_primitive(recovery->arena, fixed[i].result);
    }
    if (node->child && g_strv_contains(like_argument, node->name))
        return argument_type(call, node->child);
    if (syntax_is(node, "__transmute") && generic)
        generic = generic->next;
    else if (!syntax_is(node, "__gtf"))
        generic = NULL;
    return term_from_syntax(&call->caller->scope, generic);
}

// The type that the segments before a path's last one name, or NULL if they name a module.
static struct term *owner_of(const struct instance *instance, const struct syntax *path)
{
    struct term *owner = path->type ? term_from_syntax(&instance->scope, path->type) : NULL;
    bool is_generic =
        owner && path->type->name && type_scope_find(&instance->scope, path->type->name);
    return owner && (is_generic || !term_is_hole(owner)) ? term_resolve(owner) : NULL;
}

static struct item *resolve_value(const struct instance *instance, const struct syntax *path)
{
    return declarations_resolve(instance->scope.declarations, instance->item->module, path,
                                NAMES_OF_VALUES);
}

struct term *infer_path(struct recovery *recovery, struct instance *instance,
                        const struct syntax *path)
{
    struct term *owner = owner_of(instance, path);
    if (owner) {
        bool is_variant = owner->kind == TERM_NAMED && owner->item->kind == ITEM_ENUM &&
                          item_find_child(owner->item, path->name, NULL);
        return is_variant ? owner : term_hole(recovery->arena);
    }
    struct item *item = resolve_value(instance, path);
    if (item && item->kind == ITEM_MEMBER)
        return term_named(recovery->arena, item->owner);
    if (!item || item->kind == ITEM_FUNCTION)
        return term_hole(recovery->arena);
    if (item->type)
        return term_from_syntax(&(struct type_scope){recovery->declarations, item, NULL},
                                item->type);
    const char *literal = constant_literal(recovery->declarations, item);
    return literal ? term_of_literal(recovery->arena, literal) : term_hole(recovery->arena);
}

static struct term *infer_variant(struct recovery *recovery, struct instance *instance,
                                  const struct syntax *node)
{
    uint32_t index;
    struct term *whole = infer_path(recovery, instance, node);
    struct term *payload = term_member(recovery->declarations, whole, node->name, &index);
    if (payload && node->child)
        term_unify(payload, meaning_of(instance, node->child)->type);
    return whole;
}

// The ABI of an `impl Contract` is declared nowhere: forc names it after the package.
static struct term *infer_abi(struct recovery *recovery, const struct instance *instance,
                              const struct syntax *name)
{
    struct term *declared = term_from_syntax(&instance->scope, name);
    struct item *own = declarations_named(recovery->declarations, ITEM_INHERENT_ABI);
    while (own && !g_str_equal(own->module->package, instance->item->module->package))
        own = own->namesake;
    return term_is_hole(declared) && own ? term_named(recovery->arena, own) : declared;
}

static bool has_own_method(struct recovery *recovery, const struct inferred_call *call,
                           const char *name)
{
    g_autoptr(GPtrArray) suited = g_ptr_array_new();
    return name && find_methods(recovery, call, name, suited) &&
           ((struct item *)suited->pdata[0])->owner->kind == ITEM_IMPL;
}

// A method is that of what a reference leads to, unless the reference has it itself.
static struct inferred_call describe_call(struct recovery *recovery,
                                          const struct instance *instance,
                                          const struct syntax *node, const char *name)
{
    struct inferred_call call = {node->kind == SYNTAX_FOR ? NULL : node, instance, NULL};
    if (node->kind == SYNTAX_CALL) {
        call.self = owner_of(instance, node);
    } else {
        call.self = term_resolve(argument_type(&call, node->child));
        while (call.self->kind == TERM_REFERENCE && !has_own_method(recovery, &call, name))
            call.self = term_resolve(call.self->arguments[0]);
    }
    return call;
}

struct term *infer_call(struct recovery *recovery, struct instance *instance,
                        const struct syntax *node)
{
    struct meaning *meaning = meaning_of(instance, node);
    struct inferred_call call = describe_call(recovery, instance, node, node->callee);
    if (meaning->callee)
        return apply(recovery, &call, meaning->callee, &meaning->callee_generics);
    if (syntax_names_no_function(node))
        return *node->name == '_' ? infer_intrinsic(recovery, &call)
                                  : infer_variant(recovery, instance, node);
    if (call.self)
        return apply_method(recovery, &call, node->name, meaning);
    if (syntax_is_abi_cast(node) && node->child) {
        if (node->child->next)
            term_unify(argument_type(&call, node->child->next),
                       term_primitive(recovery->arena, PRIMITIVE_B256));
        return infer_abi(recovery, instance, node->child);
    }
    struct item *function = resolve_value(instance, node);
    if (!function || function->kind != ITEM_FUNCTION)
        return term_hole(recovery->arena);
    meaning->callee = function;
    return apply(recovery, &call, function, &meaning->callee_generics);
}

GPtrArray *infer_callees(struct recovery *recovery, const struct instance *instance,
                         const struct syntax *node, const char *name)
{
    GPtrArray *suited = g_ptr_array_new();
    struct inferred_call call =
        node ? describe_call(recovery, instance, node, name) : (struct inferred_call){0};
    if (call.self && term_resolve(call.self)->kind != TERM_HOLE) {
        find_methods(recovery, &call, name, suited);
        return suited;
    }
    bool is_dispatch = node && !call.self && g_str_has_prefix(node->name, SYNTAX_ENTRY_PREFIX);
    const struct item *named = node && !call.self ? resolve_value(instance, node) : NULL;
    struct item *method =
        is_dispatch ? declarations_contract_method(recovery->declarations, name) : NULL;
    for (struct item *item = declarations_named(recovery->declarations, name); item;
         item = item->namesake) {
        // A module may have one function several times, for different `cfg` attributes.
        bool suits = is_dispatch
                         ? method && item->module == method->module && item_is_contract_method(item)
                     : named ? !item->owner && item->module == named->module
                             : !node || !item->owner == !call.self;
        if (suits && item->kind == ITEM_FUNCTION && item->body != SWAY_NO_TOKEN &&
            (!node || item_signature(recovery->arena, item)->parameter_count ==
                          (call.node ? syntax_child_count(node) : 1)))
            g_ptr_array_add(suited, item);
    }
    return suited;
}

// The library's function for contract calls takes the method's result and its arguments.
static const struct environment *remote_generics(struct recovery *recovery,
                                                 const struct inferred_call *call,
                                                 const struct item *function)
{
    struct type_scope scope = type_scope_enter(recovery->declarations, function, NULL);
    const struct item *result = function->generics;
    if (!result || !result->next)
        return NULL;
    struct term *arguments =
        term_create(recovery->arena, TERM_TUPLE, syntax_child_count(call->node) - 1);
    uint32_t count = 0;
    SYNTAX_FOR_EACH (argument, call->node->child->next)
        arguments->arguments[count++] = argument_type(call, argument);
    term_unify(type_scope_find(&scope, result->name), argument_type(call, call->node));
    term_unify(type_scope_find(&scope, result->next->name), arguments);
    return scope.environment;
}

const struct environment *infer_generics(struct recovery *recovery, const struct instance *instance,
                                         const struct syntax *node, struct item *function)
{
    struct inferred_call call = describe_call(recovery, instance, node, function->name);
    if (node->kind == SYNTAX_METHOD && term_is_abi(call.self))
        return remote_generics(recovery, &call, function);
    const struct environment *generics = NULL;
    struct term *result = apply(recovery, &call, function, &generics);
    if (node->callee && (node->kind == SYNTAX_CALL || node->kind == SYNTAX_METHOD))
        term_unify(result, argument_type(&call, node));
    return generics;
}

struct term *infer_iterator_item(struct recovery *recovery, struct term *iterator)
{
    struct term *option = term_resolve(apply_method(
        recovery, &(struct inferred_call){.self = iterator}, "next", &(struct meaning){0}));
    return option->kind == TERM_NAMED && option->count == 1 ? option->arguments[0]
                                                            : term_hole(recovery->arena);
}
