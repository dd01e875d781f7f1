#include "host/forc/variables/callees.h"

#include "host/forc/variables/recovery.h"

// Inference needs nothing of a recovery but these.
static struct recovery recovery_of(struct declarations *declarations)
{
    return (struct recovery){
        .arena = declarations->arena, .scratch = declarations->arena, .declarations = declarations};
}

// An operator is a call of a method, and generated code has a prefix for a contract's methods.
static void infer_as_call(struct recovery *recovery, struct instance *caller,
                          const struct syntax *node)
{
    struct syntax *call = arena_copy(recovery->arena, node, sizeof *node);
    call->name = node->callee;
    call->kind = node->kind == SYNTAX_CALL ? SYNTAX_CALL : SYNTAX_METHOD;
    meaning_of(caller, node)->type = infer_call(recovery, caller, call);
}

struct instance *callees_infer(struct declarations *declarations, struct item *function,
                               struct instance *caller, const struct syntax *call)
{
    struct recovery recovery = recovery_of(declarations);
    struct instance *instance = ARENA_NEW(recovery.arena, struct instance, 1);
    *instance = (struct instance){.item = function, .syntax = function->signature};
    if (caller && call) {
        meaning_of(caller, call)->callee = function;
        infer_as_call(&recovery, caller, call);
        instance->parent = caller;
        instance->call = call;
    }
    instance_prepare(&recovery, instance);
    infer_types(&recovery, instance);
    return instance;
}

static bool is_contract_method(const struct item *item)
{
    return item->owner && item->owner->type && syntax_is(item->owner->type, "Contract");
}

// The type whose method is called, perhaps behind references, or NULL for a free function.
static struct term *receiver_of(const struct instance *caller, const struct syntax *call)
{
    if (call->kind == SYNTAX_CALL)
        return syntax_is_associated(call) ? term_from_syntax(&caller->scope, call->type) : NULL;
    return meaning_of(caller, call->child)->type;
}

static bool may_be_called(struct declarations *declarations, struct item *item,
                          const struct syntax *call, struct term *receiver)
{
    if (item->kind != ITEM_FUNCTION || !item->signature || !item->signature->body ||
        item->signature->parameter_count != syntax_child_count(call))
        return false;
    // Only generated code can call these. An ABI's own methods lie in its declaration.
    if (g_str_has_prefix(call->name, SYNTAX_ENTRY_PREFIX))
        return is_contract_method(item);
    if (!receiver || !item->owner || is_contract_method(item))
        return !receiver && !item->owner;
    struct type_scope scope = type_scope_enter(declarations, item, NULL);
    struct term *self = type_scope_find(&scope, "Self");
    while (!term_may_equal(self, receiver) && term_resolve(receiver)->kind == TERM_REFERENCE)
        receiver = term_resolve(receiver)->arguments[0];
    return term_may_equal(self, receiver);
}

GPtrArray *callees_find(struct declarations *declarations, struct instance *caller,
                        const struct syntax *call, bool *is_certain_ret)
{
    struct recovery recovery = recovery_of(declarations);
    GPtrArray *found = g_ptr_array_new();
    struct term *receiver = receiver_of(caller, call);
    bool is_dispatch = g_str_has_prefix(call->name, SYNTAX_ENTRY_PREFIX);
    *is_certain_ret = true;
    if (receiver && term_is_abi(receiver))
        return found;
    if (!is_dispatch)
        infer_as_call(&recovery, caller, call);
    struct item *callee = is_dispatch ? NULL : meaning_of(caller, call)->callee;
    if (callee && callee->signature && callee->signature->body) {
        g_ptr_array_add(found, callee);
        return found;
    }
    for (struct item *item = declarations_named(declarations, call->callee); item;
         item = item->namesake) {
        if (may_be_called(declarations, item, call, receiver))
            g_ptr_array_add(found, item);
    }
    *is_certain_ret = is_dispatch && found->len == 1;
    return found;
}
