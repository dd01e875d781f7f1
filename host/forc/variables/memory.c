#include "host/forc/variables/memory.h"

static void note_write(const struct memory *memory, struct memory_object *object, uint32_t write)
{
    if (object->last_write == IR_NONE)
        object->first_write = write;
    else if (object->last_write != write &&
             !flow_runs_before(memory->flow, object->last_write, write))
        object->is_changed = true;
    object->last_write = write;
}

static bool callee_may_write(const struct ir_module *module, const struct ir_instruction *call,
                             uint32_t argument)
{
    const struct ir_function *callee = &module->functions[call->target];
    return callee->first + argument >= callee->end ||
           module->instructions[callee->first + argument].is_mutable;
}

static void note_use(const struct memory *memory, uint32_t user, uint32_t operand,
                     struct memory_object *object)
{
    const struct ir_instruction *instruction = &memory->module->instructions[user];
    bool is_mutable = object->local ? object->local->is_mutable
                                    : memory->module->instructions[object->parameter].is_mutable;
    switch (instruction->op) {
    case IR_GET_ELEMENT:
    case IR_CAST:
    case IR_LOAD:
    case IR_LOG:
    case IR_RETURN_DATA:
        break;
    case IR_MEMORY_COPY:
    case IR_MEMORY_CLEAR:
        if (operand == 0)
            note_write(memory, object, user);
        break;
    case IR_CALL:
        if (is_mutable || callee_may_write(memory->module, instruction, operand))
            note_write(memory, object, user);
        break;
    case IR_VM:
        if (ir_vm_may_write(instruction, operand))
            note_write(memory, object, user);
        break;
    default:
        if ((instruction->op == IR_STORE && operand == 1) ||
            (instruction->op == IR_ASM && instruction->number > 0)) {
            note_write(memory, object, user);
        } else {
            object->escapes = true;
            object->is_changed |= is_mutable;
        }
    }
}

// An aggregate is returned in a buffer of the caller's. Older compilers return its address too.
static bool returns_its_buffer(const struct ir_module *module, const struct ir_instruction *call)
{
    const struct ir_block *entry = &module->blocks[module->functions[call->target].first_block];
    uint32_t count = call->operand_count;
    return ir_type_pointee(call->type) && count > 0 && count == entry->argument_count &&
           g_str_equal(module->instructions[entry->first + count - 1].text, "__ret_value") &&
           ir_operand(module, call, count - 1) != IR_NONE;
}

static struct memory_pointer trace_pointer(const struct join *join, const struct memory *memory,
                                           uint32_t index)
{
    const struct ir_module *module = memory->module;
    const struct ir_instruction *instruction = &module->instructions[index];
    uint32_t base = ir_operand(module, instruction, 0);
    if (instruction->op == IR_GET_LOCAL)
        return (struct memory_pointer){&memory->locals[instruction->target], 0, true};
    if (instruction->op == IR_ARGUMENT && ir_type_pointee(instruction->type) &&
        module->functions[module->blocks[instruction->block].function].first_block ==
            instruction->block) {
        struct memory_object *object = ARENA_NEW(join->arena, struct memory_object, 1);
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

static void analyze_block(const struct join *join, struct memory *memory,
                          const struct ir_block *block)
{
    for (uint32_t i = block->first; i < block->end; i++) {
        const struct ir_instruction *instruction = &memory->module->instructions[i];
        memory->pointers[i] = trace_pointer(join, memory, i);
        for (uint32_t operand = 0; operand < instruction->operand_count; operand++) {
            uint32_t value = ir_operand(memory->module, instruction, operand);
            if (value != IR_NONE && memory->pointers[value].object)
                note_use(memory, i, operand, memory->pointers[value].object);
        }
    }
}

const struct ir_instruction *memory_sole_copy(const struct memory *memory,
                                              const struct memory_object *object)
{
    if (!object->local || object->is_changed || object->first_write == IR_NONE ||
        object->first_write != object->last_write)
        return NULL;
    const struct ir_instruction *write = &memory->module->instructions[object->first_write];
    bool is_whole = write->op == IR_MEMORY_COPY && write->is_number &&
                    write->number == object->local->type->size &&
                    ir_operand(memory->module, write, 1) != IR_NONE;
    return is_whole ? write : NULL;
}

static void link_copies(const struct memory *memory)
{
    for (uint32_t i = 0; i < memory->module->local_count; i++) {
        const struct ir_instruction *copy = memory_sole_copy(memory, &memory->locals[i]);
        if (!copy || !memory->locals[i].local->has_slot)
            continue;
        struct memory_pointer source = memory->pointers[ir_operand(memory->module, copy, 1)];
        if (source.object && source.has_offset && source.offset == 0 && !source.object->copy)
            source.object->copy = &memory->locals[i];
    }
}

struct memory memory_analyze(const struct join *join)
{
    const struct ir_module *module = join->module;
    struct memory memory = {
        .module = module,
        .flow = &join->flow,
        .pointers = ARENA_NEW(join->arena, struct memory_pointer, module->instruction_count),
        .locals = ARENA_NEW(join->arena, struct memory_object, module->local_count),
    };
    for (uint32_t i = 0; i < module->local_count; i++)
        memory.locals[i] = (struct memory_object){&module->locals[i], IR_NONE, IR_NONE, IR_NONE,
                                                  .is_settled = module->locals[i].has_slot};
    for (uint32_t function = 0; function < module->function_count; function++) {
        const uint32_t *order = join->flow.order + module->functions[function].first_block;
        for (uint32_t i = 0; i < join->flow.order_count[function]; i++)
            analyze_block(join, &memory, &module->blocks[order[i]]);
    }
    link_copies(&memory);
    return memory;
}
