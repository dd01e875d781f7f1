// To save a copy, a release build lets a variable live in the local that it is copied from or to.
// That local has another name, but it is where the variable's assignments go.
#include "host/forc/variables/binder.h"

// Stands for the owner of a local that several variables would have.
static const struct binding several;

// The mutable variable that a place is part of, and where. An inlined `ref mut` parameter is the
// caller's place. NULL if that is not known.
static struct binding *find_root(struct recovery *recovery, const struct instance *instance,
                                 const struct syntax *place, uint64_t *offset_ret)
{
    for (*offset_ret = 0;;) {
        for (uint32_t part; place->kind == SYNTAX_FIELD; place = place->child) {
            if (!member_offset(recovery, meaning_of(instance, place->child)->type, place->name,
                               &part))
                return NULL;
            *offset_ret += part;
        }
        if (place->kind != SYNTAX_LOCAL || !place->variable->is_mutable)
            return NULL;
        const struct syntax_variable *variable = place->variable;
        if (!variable->is_reference)
            return binding_of(instance, variable);
        if (!instance->call)
            return NULL;
        place = instance->call->child;
        for (uint32_t i = 0; i < variable->index; i++)
            place = place->next;
        instance = instance->parent;
    }
}

// Notes that an instruction changes the place through that pointer.
static void note_change(struct recovery *recovery, uint32_t instruction, const struct syntax *place,
                        uint32_t value, GHashTable *owners)
{
    const struct instance *instance =
        &recovery->instances[recovery->join->places[instruction].copy];
    struct memory_pointer pointer =
        value == IR_NONE ? (struct memory_pointer){0} : recovery->memory.pointers[value];
    if (!pointer.object || !pointer.object->local || !pointer.has_offset)
        return;
    uint64_t offset;
    const struct binding *binding = find_root(recovery, instance, place, &offset);
    const struct binding *owner = g_hash_table_lookup(owners, pointer.object);
    bool is_whole = binding && offset == pointer.offset && (!owner || owner == binding) &&
                    type_fits(recovery, binding->type, pointer.object->local->type);
    g_hash_table_insert(owners, pointer.object, (void *)(is_whole ? binding : &several));
}

static void note_call(struct recovery *recovery, uint32_t index, GHashTable *owners)
{
    const struct syntax *call = evidence_node_of_call(recovery, index);
    const struct syntax_function *callee =
        recovery->instances[join_callee(recovery->join, index)].syntax;
    uint32_t number = 0;
    SYNTAX_FOR_EACH (argument, call ? call->child : NULL) {
        if (syntax_variable(callee, number)->is_reference)
            note_change(
                recovery, index, argument,
                ir_operand(recovery->module, &recovery->module->instructions[index], number),
                owners);
        number++;
    }
}

void homes_infer(struct recovery *recovery, uint32_t function)
{
    const struct ir_module *module = recovery->module;
    const struct ir_function *ir = &module->functions[function];
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL); // of each struct memory_object
    for (uint32_t i = ir->first; i < ir->end; i++) {
        uint32_t target = ir_written_pointer(module, &module->instructions[i]);
        const struct syntax *assignment =
            target == IR_NONE ? NULL : evidence_node_of_write(recovery, i);
        if (assignment)
            note_change(recovery, i, assignment->child, target, owners);
        else if (module->instructions[i].op == IR_CALL)
            note_call(recovery, i, owners);
    }
    // In the order of the locals, so that the result never depends on addresses.
    for (uint32_t i = 0; i < ir->local_count; i++) {
        struct memory_object *local = &recovery->memory.locals[ir->first_local + i];
        struct binding *owner = g_hash_table_lookup(owners, local);
        if (owner && owner != &several && !owner->slot)
            owner->slot = local;
        else
            g_hash_table_remove(owners, local);
    }
    // What is merely named after such a local, as an inlined parameter may be, changes with it.
    for (struct instance *instance = &recovery->instances[recovery->join->roots[function]];
         instance; instance = instance->next) {
        for (uint32_t i = 0; i < instance->syntax->variables->len; i++) {
            struct binding *binding = &instance->bindings[i];
            const struct binding *owner =
                binding->slot ? g_hash_table_lookup(owners, binding->slot) : NULL;
            if (owner && owner != binding && !binding->variable->is_mutable)
                binding->slot = NULL;
        }
    }
}
