#include "host/forc/variables/locator.h"

enum { ALIAS_LIMIT = 64 };

// One question: where is this, before machine instruction `index`? Whatever is consulted lowers
// `until` to the first instruction at which it may answer otherwise.
struct query {
    const struct locator *locator;
    uint32_t index, until;
    uint32_t source; // the IR's instruction, or IR_NONE
    uint32_t size;
    unsigned steps;
    bool may_change;  // it is a variable that is assigned to
    bool asks_caller; // the last resort: only the host can follow such a location
};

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
    if (query->asks_caller)
        return from_caller(query, passing, kind, location);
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

// The place that is the variable's own, whatever is assigned to it.
static bool locate_home(struct query *query, const struct binding *binding,
                        struct location *location)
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
    return binding->lender && locate_home(query, binding->lender, location) &&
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

static bool locate_fact(struct query *query, const struct fact *fact, struct location *location)
{
    struct recovery *recovery = query->locator->recovery;
    const struct ir_instruction *all = recovery->module->instructions;
    if (fact->kind == FACT_VALUE) {
        uint32_t value = is_at_jump(query) ? value_across_jump(query, fact->value) : fact->value;
        if (value != IR_NONE && all[value].op == IR_CONST)
            return all[value].is_number && as_constant(all[value].number, location);
        return value != IR_NONE && locate_value(query, value, LOCATION_REGISTER, location);
    }
    // The compiler also puts a constant for a value that a test has just shown to equal it, so even
    // that holds only from its moment on.
    bool is_from_start = !fact->since.write && fact->since.block == IR_NONE;
    if (!is_from_start && (!has_come(query, fact->since) || is_at_jump(query)))
        return false;
    const struct memory_object *object = fact->pointer.object;
    if (fact->kind == FACT_CONSTANT)
        return object ? constant_from_ir(recovery, object->local->initializer, location)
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

// Looks for the bytes at `offset` in the symbol: either in memory, or else anywhere else.
static bool search_symbol(struct query *query, const struct symbol *symbol, uint64_t offset,
                          bool in_memory, struct location *location)
{
    struct recovery *recovery = query->locator->recovery;
    if (!symbol || query->steps++ >= ALIAS_LIMIT)
        return false;
    bool is_all = !in_memory && size_of(recovery, symbol->type) == query->size;
    if (is_all && symbol->is_constant && query->size <= sizeof(uint64_t))
        return as_constant(symbol->constant, location);
    if (is_all && symbol->wide_literal &&
        constant_from_literal(recovery, symbol->wide_literal, query->size, location))
        return true;
    if (is_all && symbol->ir_constant && constant_from_ir(recovery, symbol->ir_constant, location))
        return true;
    for (const struct fact *fact = symbol->facts; fact; fact = fact->next) {
        if ((fact->kind == FACT_MEMORY ? in_memory : is_all) &&
            locate_fact(query, fact, location) && (!in_memory || move_by(location, offset)))
            return true;
    }
    return search_symbol(query, symbol->whole, offset + symbol->offset, in_memory, location) ||
           search_symbol(query, symbol->same, offset, in_memory, location);
}

// Memory lasts longest, and can be watched and changed, so it comes first.
static bool locate_symbol(struct query *query, const struct symbol *symbol,
                          struct location *location)
{
    if (search_symbol(query, symbol, 0, true, location))
        return true;
    query->steps = 0;
    return search_symbol(query, symbol, 0, false, location);
}

static bool ask_caller(struct query *query, const struct binding *binding,
                       const struct symbol *symbol, struct location *location)
{
    query->asks_caller = true;
    query->steps = 0;
    return locate_home(query, binding, location) || locate_symbol(query, symbol, location);
}

static void append_location(struct variable_table *table, struct variable *variable,
                            struct location location)
{
    struct location *last =
        variable->location_count > 0
            ? &g_array_index(table->locations, struct location, table->locations->len - 1)
            : NULL;
    if (last && last->end == location.start && last->kind == location.kind &&
        last->base_register == location.base_register && last->offset == location.offset &&
        last->operand == location.operand) {
        last->end = location.end;
    } else {
        g_array_append_val(table->locations, location);
        variable->location_count++;
    }
}

void locator_add_locations(const struct locator *locator, const struct binding *binding,
                           const struct symbol *symbol, struct run run, struct variable *variable)
{
    struct recovery *recovery = locator->recovery;
    const struct type *type = variable_table_type(recovery->table, variable->type);
    const char *initializer = binding->slot ? binding->slot->local->initializer : NULL;
    bool is_typed = type->kind != TYPE_OPAQUE || type->size > 0;
    for (uint32_t index = run.start; index < run.end;) {
        struct query query = {locator,    index,
                              run.end,    locator->sources[index - locator->code->first],
                              type->size, .may_change = binding->variable->is_mutable};
        struct location location;
        bool is_found = is_typed && (type->size == 0 ? as_constant(0, &location)
                                                     : locate_home(&query, binding, &location));
        if (is_typed && !is_found) {
            // A jump may be anywhere in a stretch.
            if (query.may_change)
                limit(&query, index + 1);
            is_found = (initializer && !query.may_change &&
                        constant_from_ir(recovery, initializer, &location)) ||
                       locate_symbol(&query, symbol, &location) ||
                       (variable->kind != VARIABLE_RESULT &&
                        ask_caller(&query, binding, symbol, &location));
        }
        location = is_found ? location : (struct location){0};
        location.start = index * INSTRUCTION_SIZE;
        location.end = query.until * INSTRUCTION_SIZE;
        append_location(recovery->table, variable, location);
        index = query.until;
    }
}

// The locals stand until the epilogue gives back the stack or restores the caller's base.
static void find_sources(const struct locator *locator)
{
    const struct join *join = locator->recovery->join;
    const struct ir_instruction *all = join->module->instructions;
    uint32_t first = locator->code->first, count = locator->code->end - first, previous = IR_NONE;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t source = join->origins[first + i].instruction;
        if (join->assembly.instructions[first + i].role == ASM_EPILOGUE)
            source = previous != IR_NONE && (source == IR_NONE || source == previous) ? previous
                                                                                      : source;
        uint8_t opcode =
            i > 0 ? join->assembly.instructions[first + i - 1].decoded.opcode : OP_NOOP;
        if (i > 0 && join->assembly.instructions[first + i - 1].role == ASM_EPILOGUE &&
            (locator->sources[i - 1] == IR_NONE || opcode != OP_MOVE))
            source = IR_NONE;
        locator->sources[i] = source;
        previous = source != IR_NONE && all[source].op == IR_RETURN ? source : IR_NONE;
    }
    for (uint32_t i = count; i-- > 0;) {
        uint32_t here = locator->sources[i],
                 next = i + 1 < count ? locator->sources[i + 1] : IR_NONE;
        bool goes_on = here != IR_NONE && next != IR_NONE && all[here].block == all[next].block &&
                       here <= next;
        locator->block_ends[i] = goes_on ? locator->block_ends[i + 1] : first + i + 1;
    }
}

struct locator locator_create(struct recovery *recovery, uint32_t function)
{
    const struct asm_function *code = recovery->join->code[function];
    struct locator locator = {recovery, code,
                              ARENA_NEW(recovery->scratch, uint32_t, code->end - code->first),
                              ARENA_NEW(recovery->scratch, uint32_t, code->end - code->first)};
    registers_trace(recovery->registers, recovery->scratch, function);
    find_sources(&locator);
    passed_note_calls(recovery, code);
    return locator;
}
