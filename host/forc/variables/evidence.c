// Ties instructions of the IR to nodes of the syntax, by their spans and by the names of locals.
#include <string.h>

#include "host/forc/listing/ir_operation.h"
#include "host/forc/variables/recovery.h"

// The node that calls `callee` by the name at this byte. Calls that the compiler inserts have none.
static const struct syntax *call_at(const struct instance *caller, uint32_t offset,
                                    const struct instance *callee)
{
    const struct syntax *node = item_node_at(caller->item, offset);
    if (!node || node->kind == SYNTAX_LOCAL)
        return NULL;
    bool is_named = node->kind == SYNTAX_CALL || node->kind == SYNTAX_METHOD;
    return syntax_child_count(node) == callee->syntax->parameter_count &&
                   (is_named ? syntax_is(node, callee->item->name) : callee->item->owner != NULL)
               ? node
               : NULL;
}

static const struct instance *callee_of(const struct recovery *recovery, uint32_t call)
{
    return &recovery->instances[join_callee(recovery->join, call)];
}

const struct syntax *evidence_node_of_call(const struct recovery *recovery, uint32_t call)
{
    const struct join_place *place = &recovery->join->places[call];
    const struct instance *callee = callee_of(recovery, call);
    if (place->copy == IR_NONE || place->evidence != JOIN_CALL)
        return NULL;
    return call_at(&recovery->instances[place->copy], place->at, callee);
}

struct meaning *evidence_of_call(const struct recovery *recovery, uint32_t call)
{
    const struct syntax *node = evidence_node_of_call(recovery, call);
    return node ? meaning_of(&recovery->instances[recovery->join->places[call].copy], node) : NULL;
}

static void note_operation(struct meaning *meaning, uint32_t instruction)
{
    meaning->operation = instruction;
    meaning->operation_count++;
}

static bool is_operator_for(const struct syntax *node, const struct ir_instruction *instruction)
{
    if (node->kind == SYNTAX_UNARY)
        return syntax_is(node, "!") && g_str_equal(instruction->mnemonic, "not");
    const char *sign = ir_operator(instruction);
    return sign && (node->kind == SYNTAX_BINARY || node->kind == SYNTAX_ASSIGN) &&
           g_str_has_prefix(node->name, sign) &&
           g_str_equal(node->name + strlen(sign), node->kind == SYNTAX_ASSIGN ? "=" : "");
}

// An operator is a call of a function whose body is an intrinsic, which has no span of its own.
static void gather_arithmetic(struct recovery *recovery, uint32_t index, struct instance *instance)
{
    const struct ir_instruction *instruction = &recovery->module->instructions[index];
    if (instruction->chain.count == 0)
        return;
    const struct ir_span *name =
        ir_chain_span(recovery->module, instruction->chain, instruction->chain.count - 1);
    const struct join_copy *copy = instance->copy;
    const struct join_place *place = &recovery->join->places[index];
    bool is_inside = instance->parent && copy->stated_name_start == name->start;
    instance = is_inside ? instance->parent : instance;
    bool is_placed = instance->copy->is_carried_over
                         ? is_inside || place->evidence == JOIN_CALL
                         : recovery->join->files[name->file] == instance->copy->source;
    if (name->kind != IR_SPAN_CALLEE || !is_placed)
        return;
    uint32_t at = is_inside ? copy->name_start : copy->is_carried_over ? place->at : name->start;
    const struct syntax *node = item_node_at(instance->item, at);
    if (node && is_operator_for(node, instruction))
        note_operation(meaning_of(instance, node), index);
}

// The local whose first write is a store or a copy straight to this IR_GET_LOCAL, and what is
// written.
static struct memory_object *initialized_local(const struct recovery *recovery, uint32_t pointer,
                                               uint32_t *source_ret)
{
    const struct ir_module *module = recovery->module;
    struct memory_object *object = recovery->memory.pointers[pointer].object;
    if (!object || object->first_write == IR_NONE)
        return NULL;
    const struct ir_instruction *write = &module->instructions[object->first_write];
    *source_ret = ir_operand(module, write, write->op == IR_MEMORY_COPY);
    return ir_written_pointer(module, write) == pointer ? object : NULL;
}

// A compiled function copies each parameter to a local.
static void gather_own_parameter(const struct recovery *recovery, struct instance *root,
                                 struct memory_object *object, uint32_t source)
{
    uint32_t first = recovery->module->functions[root->copy->ir_function].first;
    if (source >= first && source - first < root->syntax->parameter_count &&
        recovery->module->instructions[source].op == IR_ARGUMENT) {
        struct binding *binding = &root->bindings[source - first];
        if (!binding->slot && !object->local->is_mutable &&
            ir_name_suffix(object->local->name, binding->variable->name))
            binding->slot = object;
    }
}

// Of an inlined one only the name tells which: `x` is kept in `x_`, and `x_0` in `x_0_`.
static void gather_inlined_parameter(struct instance *callee, struct memory_object *object)
{
    struct binding *best = NULL;
    for (uint32_t i = 0; i < callee->syntax->parameter_count; i++) {
        struct binding *binding = &callee->bindings[i];
        const char *suffix = ir_name_suffix(object->local->name, binding->variable->name);
        if (suffix && *suffix == '_' &&
            (!best || strlen(binding->variable->name) > strlen(best->variable->name)))
            best = binding;
    }
    if (best && !best->slot && !object->local->is_mutable)
        best->slot = object;
}

static void gather_parameter(struct recovery *recovery, uint32_t index, struct instance *instance)
{
    const struct join_place *place = &recovery->join->places[index];
    uint32_t source;
    struct memory_object *object = initialized_local(recovery, index, &source);
    if (object && place->evidence == JOIN_PASS && place->callee != IR_NONE)
        gather_inlined_parameter(&recovery->instances[place->callee], object);
    else if (object && !instance->parent)
        gather_own_parameter(recovery, instance, object, source);
}

// The variable that is declared with this span and has the local's name.
static struct binding *declared_by(const struct instance *instance, struct join_range span,
                                   const struct ir_local *local)
{
    const struct syntax_function *syntax = instance->syntax;
    uint32_t low = syntax->parameter_count, high = syntax->variables->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (syntax_variable(syntax, middle)->name_start < span.start)
            low = middle + 1;
        else
            high = middle;
    }
    struct binding *best = NULL;
    for (; low < syntax->variables->len && syntax_variable(syntax, low)->name_start < span.end;
         low++) {
        const struct syntax_variable *variable = syntax_variable(syntax, low);
        if (variable->declaration_start <= span.start && span.end <= variable->declaration_end &&
            ir_name_suffix(local->name, variable->name) &&
            (!best || strlen(variable->name) > strlen(best->variable->name)))
            best = &instance->bindings[low];
    }
    return best;
}

// The compiler keeps a struct, a tuple or an array that is written out in a local with its span.
static bool is_built_there(const struct syntax *node, struct join_range span)
{
    return node->kind >= SYNTAX_STRUCT && node->kind <= SYNTAX_REPEAT &&
           node->start == span.start && node->end == span.end;
}

// So it does the value that a `match` or a `let` takes apart, with the span of either.
static bool is_taken_apart(const struct syntax *node, struct join_range span)
{
    const struct syntax *value = node->child;
    return (node->kind == SYNTAX_MATCH || node->kind == SYNTAX_LET) && value && value->next &&
           value->next->kind != SYNTAX_BINDER && value->start >= span.start &&
           value->end <= span.end && (node->start == span.start || value->start == span.start);
}

// The outermost node around the span that passes the test.
static const struct syntax *find_node(const struct syntax *node, struct join_range span,
                                      bool (*passes)(const struct syntax *, struct join_range))
{
    while (node && !passes(node, span)) {
        node = node->child;
        while (node && (node->end < span.end || node->start > span.start))
            node = node->next;
    }
    return node;
}

static void note_kept(const struct recovery *recovery, struct instance *instance,
                      const struct syntax *node, struct memory_object *object, uint32_t at)
{
    if (node && at < recovery->module->instruction_count) {
        meaning_of(instance, node)->kept_in = object;
        meaning_of(instance, node)->kept_at = at;
    }
}

static void gather_local(struct recovery *recovery, uint32_t index, struct instance *instance)
{
    struct join_range span = recovery->join->places[index].range;
    struct memory_object *object = recovery->memory.pointers[index].object;
    if (!object)
        return;
    const char *name = object->local->name;
    const struct syntax *node = item_node_at(instance->item, span.start),
                        *body = instance->syntax->body;
    struct binding *binding = declared_by(instance, span, object->local);
    bool is_for_writing = object->first_write != IR_NONE && index < object->first_write;
    if (binding) {
        binding->slot = binding->slot ? binding->slot : object;
    } else if (g_str_has_prefix(name, "__matched_value") || g_str_has_prefix(name, "__destruct_") ||
               (g_str_has_prefix(name, "__tuple_") && !g_str_has_prefix(name, "__tuple_init"))) {
        node = is_for_writing ? find_node(body, span, is_taken_apart) : NULL;
        note_kept(recovery, instance, node ? node->child : NULL, object,
                  memory_after(object, object->first_write));
    } else if (node && node->kind == SYNTAX_LOCAL && node->end == span.end) {
        // Where the compiler drops a variable, its uses read what it was copied from.
        if (!g_str_has_prefix(name, "__") || (!is_for_writing && !node->variable->is_mutable))
            note_kept(recovery, instance, node, object, index);
    } else if (is_for_writing && !object->local->is_mutable &&
               (!g_str_has_prefix(name, "__") || strstr(name, "_init_") ||
                g_str_has_prefix(name, "__anon_"))) {
        note_kept(recovery, instance, find_node(body, span, is_built_there), object,
                  memory_after(object, object->last_write));
    }
}

static bool is_assigned_there(const struct syntax *node, struct join_range span)
{
    return node->kind == SYNTAX_ASSIGN && node->start == span.start && node->end == span.end;
}

const struct syntax *evidence_node_of_write(const struct recovery *recovery, uint32_t write)
{
    const struct join_place *place = &recovery->join->places[write];
    if (place->copy == IR_NONE || place->evidence != JOIN_SPAN)
        return NULL;
    return find_node(recovery->instances[place->copy].syntax->body, place->range,
                     is_assigned_there);
}

static bool is_named_there(const struct syntax *node, struct join_range span)
{
    return node->kind == SYNTAX_PATH && node->start <= span.start && node->end == span.end;
}

static void gather_global(struct recovery *recovery, uint32_t index, struct instance *instance)
{
    const struct ir_instruction *access = &recovery->module->instructions[index];
    const struct syntax *node =
        find_node(instance->syntax->body, recovery->join->places[index].range, is_named_there);
    const char *name = strrchr(access->text, ':');
    if (node && name && syntax_is(node, name + 1))
        meaning_of(instance, node)->global = access;
}

static bool is_primitive_there(const struct syntax *node, struct join_range span)
{
    return (node->kind == SYNTAX_ASM || (node->kind == SYNTAX_CALL && syntax_is(node, "__gtf"))) &&
           node->start == span.start && node->end == span.end;
}

static void gather_primitive(struct recovery *recovery, uint32_t index, struct instance *instance)
{
    const struct syntax *node =
        find_node(instance->syntax->body, recovery->join->places[index].range, is_primitive_there);
    if (node && (node->kind == SYNTAX_ASM) == (recovery->module->instructions[index].op == IR_ASM))
        note_operation(meaning_of(instance, node), index);
}

static void gather_instruction(struct recovery *recovery, uint32_t index)
{
    const struct join_place *place = &recovery->join->places[index];
    enum ir_op op = recovery->module->instructions[index].op;
    if (place->copy == IR_NONE)
        return;
    struct instance *instance = &recovery->instances[place->copy];
    struct meaning *call = op == IR_CALL ? evidence_of_call(recovery, index) : NULL;
    if (call) {
        call->callee = callee_of(recovery, index)->item;
        note_operation(call, index);
    } else if (place->evidence == JOIN_SPAN &&
               (op == IR_ASM ||
                (op == IR_VM && ir_opcode(&recovery->module->instructions[index]) == OP_GTF))) {
        gather_primitive(recovery, index, instance);
    } else if (op == IR_BINARY || op == IR_COMPARE || op == IR_VM) {
        gather_arithmetic(recovery, index, instance);
    } else if (op == IR_GET_GLOBAL && place->evidence == JOIN_SPAN) {
        gather_global(recovery, index, instance);
    } else if (op == IR_GET_LOCAL && place->evidence == JOIN_SPAN) {
        gather_local(recovery, index, instance);
    } else if (op == IR_GET_LOCAL) {
        gather_parameter(recovery, index, instance);
    }
}

void evidence_gather(struct recovery *recovery, uint32_t function)
{
    struct instance *root = &recovery->instances[recovery->join->roots[function]];
    for (struct instance *instance = root->next; instance; instance = instance->next) {
        instance->call = call_at(instance->parent, instance->copy->name_start, instance);
        if (instance->call) {
            meaning_of(instance->parent, instance->call)->callee = instance->item;
            meaning_of(instance->parent, instance->call)->inlined_count++;
        }
    }
    const struct ir_function *ir = &recovery->module->functions[function];
    for (uint32_t i = ir->first; i < ir->end; i++)
        gather_instruction(recovery, i);
}
