// Ties the parameters and the result of a copy to its caller, or to the compiled function.
#include "host/forc/variables/binder.h"

static bool lies_in(const struct join *join, uint32_t instruction, const struct instance *instance)
{
    struct join_place place = join->places[instruction];
    return place.copy != IR_NONE &&
           join_project(join, place, (uint32_t)(instance->copy - join->copies), &place);
}

// Whether all writes to the variable's slot are known, and none is part of the inlined call.
static bool is_written_elsewhere(const struct recovery *recovery, const struct binding *binding,
                                 const struct instance *callee)
{
    const struct memory_object *slot = binding->slot;
    if (!slot || slot->is_changed || binding->variable->is_reference)
        return false;
    uint32_t count = 0;
    for (const struct memory_write *write = slot->writes; write; write = write->earlier)
        count += !lies_in(recovery->join, write->instruction, callee);
    return count == slot->write_count;
}

// Whether a variable that is passed by value keeps that value for as long as the call lasts.
static bool stays_during_call(const struct recovery *recovery, const struct instance *callee,
                              const struct syntax_variable *variable)
{
    if (!variable->is_mutable)
        return true;
    const struct instance *caller = callee->parent;
    for (uint32_t i = first_mutation_after(caller, callee->call->start);
         i < caller->mutation_count && caller->mutations[i].at <= callee->call->end; i++) {
        // In `x = f(x)` the change comes last.
        const struct mutation *mutation = &caller->mutations[i];
        if (mutation->binding->variable == variable &&
            (mutation->at < callee->call->end ||
             !is_written_elsewhere(recovery, mutation->binding, callee)))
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
         stays_during_call(binder->recovery, binder->instance, argument->variable))) {
        parameter->lender = binding_of(caller, argument->variable);
        parameter->lent_offset = offset;
    }
}

// The first instruction of an inlined copy, or IR_NONE.
static uint32_t first_instruction(const struct recovery *recovery, const struct instance *instance)
{
    const struct ir_function *function = &recovery->module->functions[instance->copy->ir_function];
    for (uint32_t i = function->first; i < function->end; i++) {
        if (recovery->module->instructions[i].op > IR_CONST && lies_in(recovery->join, i, instance))
            return i;
    }
    return IR_NONE;
}

static bool fits_parameters(struct binder *binder, const struct ir_type *layout)
{
    uint32_t count = binder->instance->syntax->parameter_count;
    bool fits = layout->kind == IR_TYPE_STRUCT && layout->member_count == count;
    for (uint32_t i = 0; fits && i < count; i++)
        fits = type_fits(binder->recovery, binder->instance->bindings[i].type,
                         layout->members[i].type);
    return fits;
}

// Whether it is the entry's `args`, or what that would have been copied from. The method's name is
// decoded into a pair of words too, but before the branch that leads to the method.
static bool is_decoded_tuple(const struct recovery *recovery, const struct instance *method,
                             const struct memory_object *tuple, uint32_t first)
{
    const struct ir_instruction *all = recovery->module->instructions;
    uint32_t writer = recovery->join->places[tuple->last_write].copy;
    if (writer == method->copy->parent)
        return ir_name_suffix(tuple->local->name, "args") && tuple->write_count == 1;
    return writer != IR_NONE && g_str_has_prefix(tuple->local->name, "__anon_") &&
           all[tuple->last_write].block == all[first].block &&
           g_str_equal(recovery->instances[writer].item->name, "abi_decode");
}

// The entry decodes a method's arguments into a tuple, one for each method. Older listings lack the
// entry's text, so nothing else links the two.
static void bind_decoded_parameters(struct binder *binder)
{
    struct recovery *recovery = binder->recovery;
    const struct instance *instance = binder->instance;
    if (instance->parent->parent)
        return;
    const struct ir_function *entry = &recovery->module->functions[instance->copy->ir_function];
    if (!entry->is_entry || instance->copy->function->owner ||
        instance->parent->copy->source->file.origin != ORIGIN_GENERATED ||
        instance->copy->source->file.origin != ORIGIN_USER)
        return;
    uint32_t first = first_instruction(recovery, instance);
    for (uint32_t i = 0; first != IR_NONE && i < entry->local_count; i++) {
        struct memory_object *tuple = &recovery->memory.locals[entry->first_local + i];
        const struct ir_type *layout = tuple->local->type;
        if (tuple->last_write == IR_NONE || !is_decoded_tuple(recovery, instance, tuple, first) ||
            !flow_runs_before(&recovery->join->flow, tuple->last_write, first) ||
            !fits_parameters(binder, layout))
            continue;
        for (uint32_t n = 0; n < layout->member_count; n++) {
            if (instance->bindings[n].current)
                symbol_add_part(recovery, instance->bindings[n].current, tuple,
                                (uint32_t)layout->members[n].offset, first);
        }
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
    if (!is_linked && instance->syntax->parameter_count > 0)
        bind_decoded_parameters(binder);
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

// An aggregate is returned by copying it to where the last parameter points.
static void tie_returned_copy(struct recovery *recovery, const struct ir_function *function,
                              struct symbol *value)
{
    const struct ir_module *module = recovery->module;
    uint32_t count = module->blocks[function->first_block].argument_count;
    uint32_t last = function->first + count - 1;
    const struct memory_object *result = count > 0 ? recovery->memory.pointers[last].object : NULL;
    if (!result || result->write_count != 1 || !is_result_parameter(&module->instructions[last]))
        return;
    const struct ir_instruction *copy = &module->instructions[result->last_write];
    if (copy->op == IR_MEMORY_COPY && ir_written_pointer(module, copy) == last)
        symbol_add_value(recovery, value, ir_operand(module, copy, 1), result->last_write);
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
    tie_returned_copy(recovery, function, value);
    for (uint32_t i = 0; i < function->block_count; i++) {
        uint32_t last = recovery->module->blocks[function->first_block + i].end - 1;
        const struct ir_instruction *exit = &recovery->module->instructions[last];
        if (exit->op == IR_RETURN)
            symbol_add_value(recovery, value, ir_operand(recovery->module, exit, 0), last);
    }
}

void bind_values(struct recovery *recovery, struct instance *instance)
{
    struct binder binder = {.recovery = recovery, .instance = instance};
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
