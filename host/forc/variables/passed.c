// What callers pass. A callee soon reuses the register that a parameter came in, but the caller
// often still has the value. A word is described as the place that it would point at.
#include "host/forc/variables/machine_blocks.h"
#include "host/forc/variables/recovery.h"

static bool locate_pointer(const struct recovery *recovery, struct memory_pointer pointer,
                           struct location *location)
{
    const struct memory_object *object = pointer.has_offset ? pointer.object : NULL;
    if (!object || !object->local || !object->local->has_slot)
        return false;
    *location = (struct location){.kind = LOCATION_MEMORY,
                                  .base_register = recovery->join->conventions->registers->locals,
                                  .offset = object->local->offset + pointer.offset};
    return true;
}

// A word that was read from a local which stays as it is.
static bool locate_loaded(const struct recovery *recovery, uint32_t value,
                          struct location *location)
{
    const struct ir_instruction *load = &recovery->module->instructions[value];
    uint32_t address = ir_operand(recovery->module, load, 0);
    struct memory_moment since;
    if (load->op != IR_LOAD || address == IR_NONE || !load->type || load->type->size != WORD_SIZE)
        return false;
    struct memory_pointer pointer = recovery->memory.pointers[address];
    if (!memory_settles(&recovery->memory, pointer, WORD_SIZE, value, &since) ||
        !locate_pointer(recovery, pointer, location))
        return false;
    location->kind = LOCATION_INDIRECT;
    return true;
}

// One of the caller's own parameters, or a pointer into what that points at.
static bool locate_handed_on(const struct recovery *recovery, uint32_t value,
                             struct location *location)
{
    struct memory_pointer pointer = recovery->memory.pointers[value];
    bool is_within = pointer.object && pointer.has_offset && !pointer.object->local;
    struct passing passing =
        registers_passing(recovery->registers, is_within ? pointer.object->parameter : value);
    *location = (struct location){.kind = LOCATION_PASSED,
                                  .base_register = passing.number,
                                  .offset = is_within ? pointer.offset : 0};
    return passing.number != 0 && !passing.is_in_memory;
}

static bool locate_argument(const struct recovery *recovery, uint32_t value, uint32_t call,
                            struct location *location)
{
    const struct ir_instruction *source = &recovery->module->instructions[value];
    if (source->op == IR_CONST) {
        *location = (struct location){
            .kind = LOCATION_MEMORY, .base_register = REG_ZERO, .offset = source->number};
        return source->is_number;
    }
    if (locate_pointer(recovery, recovery->memory.pointers[value], location))
        return true;
    unsigned number = registers_find(recovery->registers, value, call, &(uint32_t){call + 1});
    *location = (struct location){.kind = LOCATION_MEMORY, .base_register = number};
    return registers_kept_by_callee(recovery->join->conventions->registers) >> number & 1 ||
           locate_loaded(recovery, value, location) || locate_handed_on(recovery, value, location);
}

// The arguments that have no register lie among the caller's locals.
static bool locate_overflow(const struct join *join, unsigned number, uint32_t call,
                            struct location *location)
{
    uint32_t source = join->origins[call].instruction, index = call;
    while (index-- > 0 && join->origins[index].instruction == source) {
        if (!(machine_written(join, index) >> number & 1))
            continue;
        struct instruction decoded = join->assembly.instructions[index].decoded;
        struct instruction before = join->assembly.instructions[index - (index > 0)].decoded;
        bool is_far = decoded.opcode == OP_ADD && before.opcode == OP_MOVI && before.a == decoded.c;
        *location = (struct location){.kind = LOCATION_MEMORY, .base_register = decoded.b};
        if (is_far || decoded.opcode == OP_ADDI)
            location->offset = is_far ? before.imm : decoded.imm;
        return (is_far || decoded.opcode == OP_ADDI || decoded.opcode == OP_MOVE) &&
               decoded.b == join->conventions->registers->locals;
    }
    return false;
}

static void note_call(struct recovery *recovery, const struct ir_instruction *call, uint32_t index)
{
    const struct ir_module *module = recovery->module;
    const struct ir_block *entry = &module->blocks[module->functions[call->target].first_block];
    for (uint32_t i = 0; i < entry->argument_count; i++) {
        struct passing passing = registers_passing(recovery->registers, entry->first + i);
        uint32_t value = ir_underlying_value(module, ir_operand(module, call, i));
        struct location location;
        bool is_found = passing.is_in_memory
                            ? passing.offset == 0 &&
                                  locate_overflow(recovery->join, passing.number, index, &location)
                            : value != IR_NONE &&
                                  !is_result_parameter(&module->instructions[entry->first + i]) &&
                                  locate_argument(recovery, value, index, &location);
        if (!is_found)
            continue;
        location.start = index * INSTRUCTION_SIZE;
        location.end = location.start + INSTRUCTION_SIZE;
        GArray **locations = &recovery->passed[passing.number];
        *locations = *locations ?: arena_array(recovery->arena, sizeof location);
        g_array_append_val(*locations, location);
    }
}

void passed_note_calls(struct recovery *recovery, const struct asm_function *code)
{
    const struct join *join = recovery->join;
    for (uint32_t index = code->first; index < code->end; index++) {
        uint32_t source = join->origins[index].instruction;
        if (join->assembly.instructions[index].is_call && source != IR_NONE &&
            join->module->instructions[source].op == IR_CALL)
            note_call(recovery, &join->module->instructions[source], index);
    }
}

static int compare_starts(const void *left, const void *right)
{
    const struct location *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void passed_add_variables(struct recovery *recovery)
{
    struct variable_table *table = recovery->table;
    for (unsigned number = 0; number < REG_COUNT; number++) {
        GArray *locations = recovery->passed[number];
        if (!locations)
            continue;
        g_array_sort(locations, compare_starts);
        struct variable variable = {
            .kind = VARIABLE_PASSED,
            .name = layout_name(recovery->layouts,
                                arena_printf(recovery->arena, VARIABLE_PASSED_NAME, number)),
            .type = layout_unknown_type(recovery->layouts),
            .scope = MODEL_NONE,
            .file = MODEL_NONE,
            .first_location = table->locations->len,
        };
        // Merged functions each have a turn at the same calls.
        const struct location *all = (const struct location *)locations->data;
        for (guint i = 0; i < locations->len; i++) {
            if (i == 0 || all[i].start != all[i - 1].start)
                g_array_append_val(table->locations, all[i]);
        }
        variable.location_count = table->locations->len - variable.first_location;
        g_array_append_val(table->variables, variable);
    }
}
