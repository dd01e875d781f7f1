#include "host/forc/variables/memory.h"

// These keep the time linear in huge functions. Past them a value is not known, or is known later.
enum { WRITE_LIMIT = 64, DOMINATOR_LIMIT = 64 };

// How many bytes a store or a copy writes; 0 for any other write, which may reach the whole object.
static uint64_t size_written(const struct ir_module *module, const struct ir_instruction *write)
{
    if (write->op == IR_MEMORY_COPY)
        return write->is_number ? write->number : 0;
    uint32_t pointer = ir_written_pointer(module, write);
    const struct ir_type *type =
        pointer == IR_NONE ? NULL : ir_type_pointee(module->instructions[pointer].type);
    return type ? type->size : 0;
}

static void note_write(const struct memory *memory, struct memory_pointer pointer, uint32_t user)
{
    struct memory_object *object = pointer.object;
    uint64_t size = size_written(memory->module, &memory->module->instructions[user]);
    struct memory_write write = {user, 0, UINT64_MAX, object->writes};
    object->has_branched_writes |= object->last_write != IR_NONE && object->last_write != user &&
                                   !flow_runs_before(memory->flow, object->last_write, user);
    // Past the limit, each write takes the place of the one that it always follows.
    if (++object->write_count > WRITE_LIMIT) {
        object->is_changed |= object->has_branched_writes;
        write.earlier = object->writes->earlier;
    } else if (size > 0 && pointer.has_offset) {
        write.start = pointer.offset;
        write.end = pointer.offset + size;
    }
    object->writes = arena_copy(memory->arena, &write, sizeof write);
    if (object->last_write == IR_NONE)
        object->first_write = user;
    object->last_write = user;
}

static bool is_mutable(const struct memory *memory, const struct memory_object *object)
{
    return object->local ? object->local->is_mutable
                         : memory->module->instructions[object->parameter].is_mutable;
}

static void note_escape(const struct memory *memory, struct memory_object *object)
{
    object->escapes = true;
    object->is_changed |= is_mutable(memory, object);
}

static bool callee_may_write(const struct ir_module *module, const struct ir_instruction *call,
                             uint32_t argument)
{
    const struct ir_function *callee = &module->functions[call->target];
    return callee->first + argument >= callee->end ||
           module->instructions[callee->first + argument].is_mutable;
}

static void note_use(const struct memory *memory, uint32_t user, uint32_t operand,
                     struct memory_pointer pointer)
{
    const struct ir_instruction *instruction = &memory->module->instructions[user];
    switch (instruction->op) {
    case IR_GET_ELEMENT:
    case IR_CAST:
    case IR_LOAD:
    case IR_LOG:
    case IR_RETURN_DATA:
    case IR_BRANCH: // see note_lost_arguments
        break;
    case IR_MEMORY_COPY:
    case IR_MEMORY_CLEAR:
        if (operand == 0)
            note_write(memory, pointer, user);
        break;
    case IR_CALL:
        if (is_mutable(memory, pointer.object) ||
            callee_may_write(memory->module, instruction, operand))
            note_write(memory, pointer, user);
        break;
    case IR_VM:
        if (ir_vm_may_write(instruction, operand))
            note_write(memory, pointer, user);
        break;
    default:
        if ((instruction->op == IR_STORE && operand == 1) ||
            (instruction->op == IR_ASM && instruction->number > 0)) {
            note_write(memory, pointer, user);
        } else {
            note_escape(memory, pointer.object);
        }
    }
}

// An aggregate is returned in a buffer of the caller's. Older compilers return its address too.
static bool returns_its_buffer(const struct ir_module *module, const struct ir_instruction *call)
{
    const struct ir_block *entry = &module->blocks[module->functions[call->target].first_block];
    uint32_t count = call->operand_count;
    return ir_type_pointee(call->type) && count > 0 && count == entry->argument_count &&
           is_result_parameter(&module->instructions[entry->first + count - 1]) &&
           ir_operand(module, call, count - 1) != IR_NONE;
}

static struct memory_pointer trace_pointer(const struct memory *memory, uint32_t index)
{
    const struct ir_module *module = memory->module;
    const struct ir_instruction *instruction = &module->instructions[index];
    uint32_t base = ir_operand(module, instruction, 0);
    if (instruction->op == IR_GET_LOCAL)
        return (struct memory_pointer){&memory->locals[instruction->target], 0, true};
    if (instruction->op == IR_ARGUMENT && ir_type_pointee(instruction->type) &&
        module->functions[module->blocks[instruction->block].function].first_block ==
            instruction->block) {
        struct memory_object *object = ARENA_NEW(memory->arena, struct memory_object, 1);
        *object = (struct memory_object){NULL, index, IR_NONE, .last_write = IR_NONE};
        return (struct memory_pointer){object, 0, true};
    }
    if (instruction->op == IR_CALL && returns_its_buffer(module, instruction))
        return memory->pointers[ir_operand(module, instruction, instruction->operand_count - 1)];
    if (base == IR_NONE || (instruction->op != IR_GET_ELEMENT && instruction->op != IR_CAST))
        return (struct memory_pointer){0};
    struct memory_pointer pointer = memory->pointers[base];
    if (instruction->op == IR_GET_ELEMENT) {
        pointer.offset += instruction->number;
        pointer.has_offset &= instruction->is_number;
    }
    return pointer;
}

static bool is_same_place(struct memory_pointer a, struct memory_pointer b)
{
    return a.object == b.object && a.offset == b.offset && a.has_offset == b.has_offset;
}

// A parameter of a block points where all jumps to it agree. `votes` counts those that do.
static void pass_arguments(struct memory *memory, const struct ir_instruction *jump,
                           uint32_t *votes)
{
    const struct ir_block *target = &memory->module->blocks[jump->target];
    if (memory->flow->blocks[jump->target].heads_loop)
        return;
    for (uint32_t i = 0; i < target->argument_count; i++) {
        uint32_t value = ir_operand(memory->module, jump, i), parameter = target->first + i;
        if (value != IR_NONE && votes[parameter] == 0)
            memory->pointers[parameter] = memory->pointers[value];
        votes[parameter] +=
            value != IR_NONE && is_same_place(memory->pointers[parameter], memory->pointers[value]);
    }
}

static void note_lost_arguments(const struct memory *memory, const struct ir_instruction *jump)
{
    const struct ir_block *target = &memory->module->blocks[jump->target];
    for (uint32_t i = 0; i < jump->operand_count; i++) {
        uint32_t value = ir_operand(memory->module, jump, i);
        struct memory_object *object = value == IR_NONE ? NULL : memory->pointers[value].object;
        if (object &&
            (i >= target->argument_count || memory->pointers[target->first + i].object != object))
            note_escape(memory, object);
    }
}

static void analyze_block(struct memory *memory, uint32_t number, uint32_t *votes)
{
    const struct ir_block *block = &memory->module->blocks[number];
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct ir_instruction *instruction = &memory->module->instructions[i];
        if (votes[i] == 0 || votes[i] != memory->flow->blocks[number].entry_count)
            memory->pointers[i] = trace_pointer(memory, i);
        for (uint32_t operand = 0; operand < instruction->operand_count; operand++) {
            uint32_t value = ir_operand(memory->module, instruction, operand);
            if (value != IR_NONE && memory->pointers[value].object)
                note_use(memory, i, operand, memory->pointers[value]);
        }
        if (instruction->op == IR_BRANCH)
            pass_arguments(memory, instruction, votes);
    }
}

static bool overlaps(const struct memory_write *write, uint64_t offset, uint64_t size)
{
    return write->start < offset + size && offset < write->end;
}

// The last of the writes that lie in the block. False if one lies in another that it dominates.
static bool find_last_in(const struct memory *memory, struct memory_pointer pointer, uint64_t size,
                         uint32_t block, const struct memory_write **last_ret)
{
    const struct memory_write *last = NULL;
    for (const struct memory_write *write = pointer.object->writes; write; write = write->earlier) {
        uint32_t own = memory->module->instructions[write->instruction].block;
        if (!overlaps(write, pointer.offset, size) || !flow_dominates(memory->flow, block, own))
            continue;
        if (own != block)
            return false;
        last = last ?: write;
    }
    *last_ret = last;
    return true;
}

// Take a moment that dominates no write. A path from it through a write must come by it again to
// reach anything that it dominates. So there the bytes are as they were at that moment.
bool memory_settles(const struct memory *memory, struct memory_pointer pointer, uint64_t size,
                    uint32_t use, struct memory_moment *moment_ret)
{
    const struct memory_object *object = pointer.object;
    if (!object || !pointer.has_offset || !object->is_settled || object->is_changed)
        return false;
    const struct memory_write *last = object->writes;
    while (last && !overlaps(last, pointer.offset, size))
        last = last->earlier;
    *moment_ret = (struct memory_moment){last, IR_NONE};
    if (!last)
        return !object->local;
    // What is emitted last dominates none of the others.
    if (flow_runs_before(memory->flow, last->instruction, use))
        return true;

    uint32_t block = memory->module->instructions[use].block;
    if (!find_last_in(memory, pointer, size, block, &last) || (last && last->instruction >= use))
        return false;
    for (unsigned steps = 0; !last && steps < DOMINATOR_LIMIT; steps++) {
        const struct flow_block *inner = &memory->flow->blocks[block];
        if (inner->entry_count == 0 ||
            !find_last_in(memory, pointer, size, inner->dominator, &last))
            break;
        block = inner->dominator;
    }
    *moment_ret = (struct memory_moment){last, last ? IR_NONE : block};
    return true;
}

struct memory_pointer memory_source(const struct memory *memory, const struct memory_write *write,
                                    uint64_t offset, uint64_t size)
{
    const struct ir_instruction *copy = &memory->module->instructions[write->instruction];
    uint32_t source = copy->op == IR_MEMORY_COPY ? ir_operand(memory->module, copy, 1) : IR_NONE;
    if (source == IR_NONE || write->end == UINT64_MAX || offset < write->start ||
        offset + size > write->end)
        return (struct memory_pointer){0};
    struct memory_pointer pointer = memory->pointers[source];
    pointer.offset += offset - write->start;
    return pointer;
}

static void link_copies(const struct memory *memory)
{
    for (uint32_t i = 0; i < memory->module->local_count; i++) {
        const struct memory_object *object = &memory->locals[i];
        if (object->write_count != 1 || object->is_changed || !object->local->has_slot)
            continue;
        struct memory_pointer source =
            memory_source(memory, object->writes, 0, object->local->type->size);
        if (source.object && source.has_offset && source.offset == 0 && !source.object->copy)
            source.object->copy = &memory->locals[i];
    }
}

struct memory memory_analyze(const struct join *join)
{
    const struct ir_module *module = join->module;
    struct memory memory = {
        .arena = join->arena,
        .module = module,
        .flow = &join->flow,
        .pointers = ARENA_NEW(join->arena, struct memory_pointer, module->instruction_count),
        .locals = ARENA_NEW(join->arena, struct memory_object, module->local_count),
    };
    for (uint32_t i = 0; i < module->local_count; i++)
        memory.locals[i] = (struct memory_object){&module->locals[i], IR_NONE, IR_NONE, IR_NONE,
                                                  .is_settled = module->locals[i].has_slot};
    g_autofree uint32_t *votes = g_new0(uint32_t, module->instruction_count + 1);
    for (uint32_t function = 0; function < module->function_count; function++) {
        const uint32_t *order = join->flow.order + module->functions[function].first_block;
        for (uint32_t i = 0; i < join->flow.order_count[function]; i++)
            analyze_block(&memory, order[i], votes);
        for (uint32_t i = 0; i < join->flow.order_count[function]; i++) {
            if (ir_terminator(module, order[i])->op == IR_BRANCH)
                note_lost_arguments(&memory, ir_terminator(module, order[i]));
        }
    }
    link_copies(&memory);
    return memory;
}
