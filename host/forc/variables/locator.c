#include "host/forc/variables/query.h"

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

static bool find_location(struct query *query, const struct binding *binding, struct symbol *symbol,
                          const struct variable *variable, struct location *location)
{
    *location = (struct location){.kind = LOCATION_CONSTANT};
    if (query->size == 0 || query_home(query, binding, location))
        return true;
    // A jump may be anywhere in a stretch.
    if (query->may_change)
        query->until = query->index + 1;
    const char *initializer = binding->slot ? binding->slot->local->initializer : NULL;
    if ((initializer && !query->may_change &&
         constant_from_ir(query->locator->recovery, initializer, location)) ||
        query_symbol(query, symbol, 0, location))
        return true;
    query->tense = QUERY_CALLER;
    return (variable->kind != VARIABLE_RESULT &&
            (query_home(query, binding, location) || query_symbol(query, symbol, 0, location))) ||
           query_pieces(query, symbol, variable->type, location);
}

void locator_add_locations(const struct locator *locator, const struct binding *binding,
                           struct symbol *symbol, struct instruction_span run,
                           struct variable *variable)
{
    struct variable_table *table = locator->recovery->table;
    const struct type type = *variable_table_type(table, variable->type);
    bool is_typed = type.kind != TYPE_OPAQUE || type.size > 0;
    for (uint32_t index = run.start; index < run.end;) {
        struct query query = {locator,   index,
                              run.end,   locator->sources[index - locator->code->first],
                              type.size, .may_change = binding->variable->is_mutable};
        struct location location;
        if (!is_typed || !find_location(&query, binding, symbol, variable, &location))
            location = (struct location){0};
        location.start = index * INSTRUCTION_SIZE;
        location.end = query.until * INSTRUCTION_SIZE;
        append_location(table, variable, location);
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

static uint32_t *find_starts(struct recovery *recovery, uint32_t function)
{
    const struct ir_function *ir = &recovery->module->functions[function];
    const struct asm_function *code = recovery->join->code[function];
    uint32_t *starts = ARENA_NEW(recovery->scratch, uint32_t, ir->end - ir->first);
    for (uint32_t i = ir->first; i < ir->end; i++)
        starts[i - ir->first] = IR_NONE;
    for (uint32_t index = code->end; index-- > code->first;) {
        uint32_t source = recovery->join->origins[index].instruction;
        if (source != IR_NONE)
            starts[source - ir->first] = index;
    }
    return starts;
}

struct locator locator_create(struct recovery *recovery, uint32_t function)
{
    const struct asm_function *code = recovery->join->code[function];
    struct locator locator = {recovery, code,
                              ARENA_NEW(recovery->scratch, uint32_t, code->end - code->first),
                              ARENA_NEW(recovery->scratch, uint32_t, code->end - code->first),
                              find_starts(recovery, function)};
    registers_trace(recovery->registers, recovery->scratch, function);
    find_sources(&locator);
    passed_note_calls(recovery, code);
    return locator;
}
