#include "host/forc/variables/query.h"

enum { ALIAS_LIMIT = 128 };

static void limit(struct query *query, uint32_t until)
{
    query->until = MIN(query->until, until);
}

static void limit_to_block(struct query *query)
{
    limit(query, query->locator->block_ends[query->index - query->locator->code->first]);
}

static bool has_run(struct query *query, uint32_t instruction)
{
    const struct flow *flow = &query->locator->recovery->join->flow;
    const struct ir_instruction *all = flow->module->instructions;
    limit_to_block(query);
    if (query->source == IR_NONE || instruction == IR_NONE)
        return false;
    if (all[instruction].block == all[query->source].block && instruction >= query->source)
        limit(query, query->index + 1);
    return flow_runs_before(flow, instruction, query->source);
}

static bool has_come(struct query *query, struct memory_moment moment)
{
    const struct flow *flow = &query->locator->recovery->join->flow;
    if (moment.write)
        return has_run(query, moment.write->instruction);
    limit_to_block(query);
    return query->source != IR_NONE &&
           flow_dominates(flow, moment.block, flow->module->instructions[query->source].block);
}

static bool in_register(struct query *query, uint32_t value, enum location_kind kind,
                        struct location *location)
{
    unsigned number =
        registers_find(query->locator->recovery->registers, value, query->index, &query->until);
    *location = (struct location){.kind = kind, .base_register = number};
    return number != 0;
}

static bool in_frame(const struct query *query, const struct ir_local *local,
                     enum location_kind kind, struct location *location)
{
    uint8_t base = query->locator->recovery->join->conventions->registers->locals;
    *location = (struct location){.kind = kind, .base_register = base, .offset = local->offset};
    return local->has_slot;
}

// With LOCATION_REGISTER the word that the caller passed, and with LOCATION_MEMORY what it points
// at.
static bool from_caller(const struct query *query, struct passing passing, enum location_kind kind,
                        struct location *location)
{
    *location = (struct location){.kind = LOCATION_PASSED, .base_register = passing.number};
    if (kind == LOCATION_REGISTER && passing.is_in_memory)
        location->offset = passing.offset + WORD_SIZE - query->size;
    else if (kind == LOCATION_REGISTER)
        location->kind = LOCATION_PASSED_WORD;
    return passing.number != 0 && (kind == LOCATION_REGISTER || !passing.is_in_memory);
}

// A value of the IR, or with LOCATION_MEMORY what it points at.
static bool locate_value(struct query *query, uint32_t value, enum location_kind kind,
                         struct location *location)
{
    const struct recovery *recovery = query->locator->recovery;
    struct passing passing = registers_passing(recovery->registers, value);
    if (query->tense == QUERY_CALLER)
        return from_caller(query, passing, kind, location);
    if (query->tense == QUERY_PAST) {
        *location = (struct location){.kind = kind};
        location->base_register = registers_find_earlier(recovery->registers, value, query->index,
                                                         &query->until, &query->moment);
        return location->base_register != 0;
    }
    if (!in_register(query, value, kind, location))
        return false;
    // While a call lasts, this frame has only the registers that a callee keeps.
    uint64_t kept = registers_kept_by_callee(recovery->join->conventions->registers);
    uint32_t last = query->until - 1;
    if (!passing.number || passing.is_in_memory || kept >> location->base_register & 1 ||
        !recovery->join->assembly.instructions[last].is_call)
        return true;
    limit(query, MAX(last, query->index + 1));
    return query->index < last;
}

static bool move_by(struct location *location, uint64_t offset)
{
    *(location->kind == LOCATION_INDIRECT ? &location->operand : &location->offset) += offset;
    return location_is_in_memory(location);
}

static bool as_constant(uint64_t number, struct location *location)
{
    *location = (struct location){.kind = LOCATION_CONSTANT, .operand = number};
    return true;
}

bool query_home(struct query *query, const struct binding *binding, struct location *location)
{
    const struct memory_object *slot = binding->slot;
    if (slot && has_run(query, slot->first_write) &&
        in_frame(query, slot->local, binding->slot_is_pointer ? LOCATION_INDIRECT : LOCATION_MEMORY,
                 location))
        return true;
    // A local with a constant for its initial value is written in the prologue.
    if (slot && slot->local->initializer && query->source != IR_NONE &&
        in_frame(query, slot->local, LOCATION_MEMORY, location))
        return true;
    if (binding->pointer != IR_NONE &&
        locate_value(query, binding->pointer, LOCATION_MEMORY, location))
        return true;
    return binding->lender && query_home(query, binding->lender, location) &&
           move_by(location, binding->lent_offset);
}

// At a jump, the parameters of the block that it leads to are about to be its arguments.
static uint32_t value_across_jump(const struct query *query, uint32_t value)
{
    const struct ir_module *module = query->locator->recovery->module;
    const struct ir_instruction *jump = &module->instructions[query->source];
    const struct ir_block *target = &module->blocks[jump->target];
    if (value >= target->first && value - target->first < target->argument_count)
        return ir_underlying_value(module, ir_operand(module, jump, value - target->first));
    return value;
}

static bool is_at_jump(struct query *query)
{
    const struct ir_module *module = query->locator->recovery->module;
    return query->may_change && query->source != IR_NONE &&
           module->instructions[query->source].op == IR_BRANCH;
}

// Whether the instruction only prepares what its instruction of the IR then reads or writes.
static bool prepares(const struct asm_instruction *instruction)
{
    switch (instruction->role) {
    case ASM_ADDRESS:
    case ASM_ARGUMENT:
    case ASM_CONSTANT:
    case ASM_COPY_SIZE:
    case ASM_LEADS:
        return true;
    default:
        return instruction->role == ASM_CALL && !instruction->is_call;
    }
}

// A machine instruction before which memory is as `use` of the IR finds it. IR_NONE if none is.
static uint32_t moment_of(const struct locator *locator, uint32_t use)
{
    const struct join *join = locator->recovery->join;
    const struct ir_block *block = &join->module->blocks[join->module->instructions[use].block];
    uint32_t first = join->module->functions[block->function].first;
    while (use < block->end && locator->starts[use - first] == IR_NONE)
        use++;
    uint32_t index = use < block->end ? locator->starts[use - first] : IR_NONE;
    while (index < locator->code->end - 1 && join->origins[index + 1].instruction == use &&
           prepares(&join->assembly.instructions[index]))
        index++;
    return index;
}

static bool locate_seen(struct query *query, const struct symbol_fact *fact,
                        struct location *location)
{
    const struct register_tracker *registers = query->locator->recovery->registers;
    uint32_t moment = query->tense == QUERY_PAST ? moment_of(query->locator, fact->use) : IR_NONE;
    if (moment == IR_NONE || !registers_has_run(registers, moment, query->index, &query->until))
        return false;
    query->moment = moment;
    if (fact->value == IR_NONE)
        return in_frame(query, fact->pointer.object->local, LOCATION_MEMORY, location) &&
               move_by(location, fact->pointer.offset);
    *location = (struct location){.kind = LOCATION_MEMORY};
    location->base_register = registers_find(registers, fact->value, moment, &(uint32_t){0});
    return location->base_register != 0;
}

static bool locate_fact(struct query *query, const struct symbol_fact *fact,
                        struct location *location)
{
    struct recovery *recovery = query->locator->recovery;
    const struct ir_instruction *all = recovery->module->instructions;
    if (fact->kind == FACT_VALUE) {
        uint32_t value = is_at_jump(query) ? value_across_jump(query, fact->value) : fact->value;
        if (value != IR_NONE && all[value].op == IR_CONST)
            return all[value].is_number && as_constant(all[value].number, location);
        return value != IR_NONE && locate_value(query, value, LOCATION_REGISTER, location);
    }
    if (fact->kind == FACT_SEEN)
        return !is_at_jump(query) && locate_seen(query, fact, location);
    // The compiler also puts a constant for a value that a test has just shown to equal it, so even
    // that holds only from its moment on.
    bool is_from_start = !fact->since.write && fact->since.block == IR_NONE;
    if (!is_from_start && (!has_come(query, fact->since) || is_at_jump(query)))
        return false;
    const struct memory_object *object = fact->pointer.object;
    // What a parameter points at may not have been there yet when a register last had the pointer.
    if (query->tense == QUERY_PAST && (!is_from_start || !object || object->local))
        return false;
    if (fact->kind == FACT_CONSTANT)
        return object && object->local
                   ? constant_from_ir(recovery, object->local->initializer, location)
                   : as_constant(all[fact->value].number, location);
    return (object->local ? in_frame(query, object->local, LOCATION_MEMORY, location)
                          : locate_value(query, object->parameter, LOCATION_MEMORY, location)) &&
           move_by(location, fact->pointer.offset);
}

static uint32_t size_of(struct recovery *recovery, struct term *term)
{
    uint32_t type = layout_type(recovery->layouts, term);
    return type == MODEL_NONE ? UINT32_MAX : variable_table_type(recovery->table, type)->size;
}

static bool is_written_out(struct query *query, const struct symbol *symbol,
                           struct location *location)
{
    struct recovery *recovery = query->locator->recovery;
    if (symbol->is_constant && query->size <= sizeof(uint64_t))
        return as_constant(symbol->constant, location);
    return symbol->wide_literal &&
           constant_from_literal(recovery, symbol->wide_literal, query->size, location);
}

// Looks for the bytes at `offset` in the symbol: either in memory, or else anywhere else.
static bool search_symbol(struct query *query, struct symbol *symbol, uint64_t offset,
                          bool in_memory, struct location *location)
{
    struct recovery *recovery = query->locator->recovery;
    if (!symbol || symbol->search == recovery->searches || query->steps++ >= ALIAS_LIMIT)
        return false;
    symbol->search = recovery->searches;
    bool is_all = !in_memory && size_of(recovery, symbol->type) == query->size;
    if (is_all && is_written_out(query, symbol, location))
        return true;
    if (!in_memory && symbol->ir_constant &&
        constant_from_ir(recovery, symbol->ir_constant, location)) {
        location->operand += offset;
        return true;
    }
    for (const struct symbol_fact *fact = symbol->facts; fact; fact = fact->next) {
        if ((fact->kind >= FACT_MEMORY ? in_memory : is_all) &&
            locate_fact(query, fact, location) && (!in_memory || move_by(location, offset)))
            return true;
    }
    // It is no place of the variable's, to be set or watched, so it counts only as a piece.
    if (symbol->global && query->tense == QUERY_PAST && in_memory) {
        *location = *symbol->global;
        location->offset += offset;
        query->moment = IR_NONE;
        return true;
    }
    if (search_symbol(query, symbol->whole, offset + symbol->offset, in_memory, location) ||
        search_symbol(query, symbol->same, offset, in_memory, location))
        return true;
    for (const struct symbol_part *part = symbol->parts; part; part = part->next) {
        const struct type *type =
            part->offset <= offset ? symbol_layout(recovery, part->symbol) : NULL;
        if (type && offset + query->size <= (uint64_t)part->offset + type->size &&
            search_symbol(query, part->symbol, offset - part->offset, in_memory, location))
            return true;
    }
    return (offset >= symbol->changed_end || offset + query->size <= symbol->changed_start) &&
           search_symbol(query, symbol->before, offset, in_memory, location);
}

static bool search(struct query *query, struct symbol *symbol, uint64_t offset, bool in_memory,
                   struct location *location)
{
    query->steps = 0;
    query->locator->recovery->searches++;
    return search_symbol(query, symbol, offset, in_memory, location);
}

// Memory lasts longest, and can be watched and changed, so it comes first. In the past it is one
// more thing to read.
bool query_symbol(struct query *query, struct symbol *symbol, uint64_t offset,
                  struct location *location_ret)
{
    bool in_memory = query->tense != QUERY_PAST;
    return search(query, symbol, offset, in_memory, location_ret) ||
           search(query, symbol, offset, !in_memory, location_ret);
}
