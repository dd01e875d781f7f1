// Ties the parameters and the result of a copy to its caller, or to the compiled function.
#include "host/forc/variables/binder.h"

// Whether a variable that is passed by value keeps that value for as long as the call lasts.
static bool stays_during_call(const struct instance *callee, const struct syntax_variable *variable)
{
    if (!variable->is_mutable)
        return true;
    const struct instance *caller = callee->parent;
    for (uint32_t i = first_mutation_after(caller, callee->call->start);
         i < caller->mutation_count && caller->mutations[i].at <= callee->call->end; i++) {
        if (caller->mutations[i].binding->variable == variable)
            return false;
    }
    return !variable->escapes && !callee->parent->syntax->is_partial;
}

// The compiler drops the copy of an argument that is a variable, or a field of one.
static void borrow(struct binder *binder, struct binding *parameter, const struct syntax *argument)
{
    const struct instance *caller = binder->instance->parent;
    uint32_t offset = 0, part;
    if (!term_may_equal(parameter->type, meaning_of(caller, argument)->type))
        return;
    for (; argument->kind == SYNTAX_FIELD; argument = argument->child) {
        if (!member_offset(binder->recovery, meaning_of(caller, argument->child)->type,
                           argument->name, &part))
            return;
        offset += part;
    }
    if (argument->kind == SYNTAX_LOCAL &&
        (parameter->variable->is_reference ||
         stays_during_call(binder->instance, argument->variable))) {
        parameter->lender = binding_of(caller, argument->variable);
        parameter->lent_offset = offset;
    }
}

static void bind_inlined_parameters(struct binder *binder)
{
    const struct instance *instance = binder->instance;
    bool is_linked = instance->call && symbol_at(instance->parent, instance->call);
    const struct syntax *argument = is_linked ? instance->call->child : NULL;
    for (uint32_t i = 0; i < instance->syntax->parameter_count; i++) {
        binding_assign(binder, &instance->bindings[i],
                       argument ? symbol_at(instance->parent, argument) : NULL, 0);
        if (argument) {
            borrow(binder, &instance->bindings[i], argument);
            argument = argument->next;
        }
    }
}

static void bind_compiled_parameters(struct binder *binder)
{
    struct recovery *recovery = binder->recovery;
    const struct instance *instance = binder->instance;
    const struct ir_function *function = &recovery->module->functions[instance->copy->ir_function];
    const struct ir_block *entry = &recovery->module->blocks[function->first_block];
    for (uint32_t i = 0; i < instance->syntax->parameter_count; i++) {
        struct binding *binding = &instance->bindings[i];
        uint32_t argument = entry->first + i;
        binding_assign(binder, binding, NULL, 0);
        if (i >= entry->argument_count)
            continue;
        const struct ir_type *pointee =
            ir_type_pointee(recovery->module->instructions[argument].type);
        struct memory_object *object = recovery->memory.pointers[argument].object;
        if (binding->variable->is_reference) {
            if (type_fits(recovery, binding->type, pointee))
                binding->pointer = argument;
        } else if (binding->current) {
            if (object && term_resolve(binding->type)->kind != TERM_REFERENCE)
                object->is_settled = true;
            symbol_add_value(recovery, binding->current, argument, argument);
        }
    }
}

// A slot that disagrees with the inferred type is trusted over it, and then has no names.
// A parameter's type is written out, so there it is the slot that is taken for another's.
static void check_slot(struct recovery *recovery, struct binding *binding, bool is_parameter)
{
    const struct ir_type *layout = binding->slot->local->type;
    binding->slot_is_pointer = binding->variable->is_reference && ir_type_pointee(layout);
    if (binding->slot_is_pointer)
        layout = ir_type_pointee(layout);
    if (type_fits(recovery, binding->type, layout))
        return;
    if (is_parameter && layout_type(recovery->layouts, binding->type) != MODEL_NONE) {
        binding->slot = NULL;
        return;
    }
    binding->type = term_create(recovery->arena, TERM_LAYOUT, 0);
    binding->type->layout = layout;
}

static void tie_result(struct binder *binder, struct symbol *value)
{
    struct recovery *recovery = binder->recovery;
    const struct instance *instance = binder->instance;
    if (instance->syntax->returns_early || instance->syntax->is_partial)
        return;
    const struct meaning *call =
        instance->call ? meaning_of(instance->parent, instance->call) : NULL;
    if (call && call->symbol && call->inlined_count == 1 && call->operation_count == 0 &&
        term_may_equal(call->symbol->type, value->type) && call->symbol != value)
        call->symbol->same = value;
    if (instance->parent)
        return;
    const struct ir_function *function = &recovery->module->functions[instance->copy->ir_function];
    for (uint32_t i = 0; i < function->block_count; i++) {
        uint32_t last = recovery->module->blocks[function->first_block + i].end - 1;
        const struct ir_instruction *exit = &recovery->module->instructions[last];
        if (exit->op == IR_RETURN)
            symbol_add_value(recovery, value, ir_operand(recovery->module, exit, 0), last);
    }
}

void bind_values(struct recovery *recovery, struct instance *instance)
{
    struct binder binder = {recovery, instance, 0};
    for (uint32_t i = 0; i < instance->syntax->variables->len; i++) {
        if (instance->bindings[i].slot)
            check_slot(recovery, &instance->bindings[i], i < instance->syntax->parameter_count);
    }
    if (instance->parent)
        bind_inlined_parameters(&binder);
    else
        bind_compiled_parameters(&binder);
    tie_result(&binder, bind_expression(&binder, instance->syntax->body));
    // An early `return` reaches the closing brace too, with other assignments made.
    for (uint32_t i = 0; instance->syntax->returns_early && i < instance->syntax->parameter_count;
         i++) {
        if (instance->bindings[i].variable->is_mutable)
            binding_hold(&binder, &instance->bindings[i], NULL, instance->syntax->body->end - 1);
    }
}
