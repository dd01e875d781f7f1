// Symbols, and the facts that tie them to the IR.
#include "host/forc/variables/recovery.h"

// A value that is used all over is found by its first uses.
enum { FACT_LIMIT = 24, LONGEST_CHAIN = 6 };

struct symbol *symbol_create(struct recovery *recovery, struct term *type)
{
    struct symbol *symbol = ARENA_NEW(recovery->scratch, struct symbol, 1);
    symbol->type = type ? type : term_hole(recovery->arena);
    return symbol;
}

struct symbol *symbol_of_literal(struct recovery *recovery, struct term *type, const char *literal)
{
    struct symbol *symbol = symbol_create(recovery, type);
    if (!g_ascii_isdigit(*literal)) {
        symbol->is_constant = true;
        symbol->constant = g_str_equal(literal, "true");
    } else {
        symbol->is_constant = literal_word(literal, &symbol->constant);
        symbol->wide_literal = literal;
    }
    return symbol;
}

bool member_offset(struct recovery *recovery, struct term *whole, const char *name,
                   uint32_t *offset_ret)
{
    uint32_t index, type = whole ? layout_type(recovery->layouts, whole) : MODEL_NONE;
    if (type == MODEL_NONE || !term_member(recovery->declarations, whole, name, &index))
        return false;
    *offset_ret =
        type_member_at(recovery->table, variable_table_type(recovery->table, type), index)->offset;
    return true;
}

const struct type *symbol_layout(struct recovery *recovery, const struct symbol *symbol)
{
    uint32_t type = layout_type(recovery->layouts, symbol->type);
    return type == MODEL_NONE ? NULL : variable_table_type(recovery->table, type);
}

void symbol_add_name(struct recovery *recovery, struct symbol *symbol, const char *expression)
{
    struct location named = {.kind = LOCATION_NAMED,
                             .operand = layout_name(recovery->layouts, expression)};
    symbol->global = arena_copy(recovery->scratch, &named, sizeof named);
}

void symbol_put(struct recovery *recovery, struct symbol *whole, uint32_t offset,
                struct symbol *part)
{
    struct symbol_part added = {offset, part, .next = whole->parts};
    whole->parts = arena_copy(recovery->scratch, &added, sizeof added);
}

// Each reading of a member gives the same symbol, so that all that is known of it comes together.
struct symbol *symbol_member(struct recovery *recovery, struct symbol *whole, const char *name,
                             struct term *type)
{
    for (const struct symbol_part *part = whole->parts; part; part = part->next) {
        if (part->name && g_str_equal(part->name, name) && type &&
            term_may_equal(part->symbol->type, type))
            return part->symbol;
    }
    struct symbol *member = symbol_create(recovery, type);
    if (member_offset(recovery, whole->type, name, &member->offset)) {
        member->whole = whole;
        symbol_put(recovery, whole, member->offset, member);
        whole->parts->name = arena_strdup(recovery->scratch, name);
    }
    return member;
}

struct symbol *symbol_element(struct recovery *recovery, struct symbol *array,
                              const struct symbol *index, struct term *type)
{
    struct symbol *element = symbol_create(recovery, type);
    const struct type *layout = symbol_layout(recovery, array);
    if (layout && layout->kind == TYPE_ARRAY && index->is_constant &&
        index->constant < layout->count) {
        element->whole = array;
        element->offset = (uint32_t)index->constant * (layout->size / layout->count);
    }
    return element;
}

static void add_fact(struct recovery *recovery, struct symbol *symbol, struct symbol_fact fact)
{
    struct symbol_fact **link = &symbol->facts;
    for (; *link; link = &(*link)->next) {
        const struct symbol_fact *old = *link;
        if (old->kind == fact.kind && old->value == fact.value && old->use == fact.use &&
            old->since.write == fact.since.write && old->since.block == fact.since.block &&
            old->pointer.object == fact.pointer.object &&
            old->pointer.offset == fact.pointer.offset)
            return;
    }
    if (symbol->fact_count++ < FACT_LIMIT)
        *link = arena_copy(recovery->scratch, &fact, sizeof fact);
}

static void add_constant(struct recovery *recovery, struct symbol *symbol, uint32_t value,
                         struct memory_pointer pointer, uint32_t use)
{
    struct memory_moment since = {.block = recovery->module->instructions[use].block};
    add_fact(recovery, symbol,
             (struct symbol_fact){FACT_CONSTANT, value, .pointer = pointer, since});
}

static bool is_constant_of_size(struct memory_pointer pointer, uint64_t size)
{
    const struct ir_local *local = pointer.object ? pointer.object->local : NULL;
    return local && local->initializer && !local->is_mutable && !local->has_slot &&
           pointer.has_offset && pointer.offset == 0 && local->type->size == size;
}

static void add_seen(struct recovery *recovery, struct symbol *symbol,
                     struct memory_pointer pointer, uint32_t value, uint32_t use)
{
    const struct memory_object *object = pointer.has_offset ? pointer.object : NULL;
    bool is_in_frame =
        object && object->local && object->local->has_slot && object->first_write < use;
    if (is_in_frame)
        add_fact(recovery, symbol,
                 (struct symbol_fact){FACT_SEEN, IR_NONE, use, .pointer = pointer});
    else if (value != IR_NONE)
        add_fact(recovery, symbol, (struct symbol_fact){FACT_SEEN, value, .use = use});
}

static void add_pointer(struct recovery *recovery, struct symbol *symbol,
                        struct memory_pointer pointer, uint32_t value, uint32_t use,
                        unsigned budget);

struct symbol *symbol_part_at(struct recovery *recovery, struct symbol *whole, uint32_t offset,
                              const struct ir_type *written)
{
    for (const struct symbol_part *part = whole->parts; part; part = part->next) {
        const struct type *layout = symbol_layout(recovery, part->symbol);
        if (part->offset == offset && layout && layout->size == written->size &&
            type_fits(recovery, part->symbol->type, written))
            return part->symbol;
    }
    symbol_put(recovery, whole, offset,
               symbol_create(recovery, term_of_layout(recovery->arena, written)));
    return whole->parts->symbol;
}

// Memory that is filled field by field tells where the fields were before.
static void add_written_parts(struct recovery *recovery, struct symbol *symbol,
                              struct memory_pointer pointer, uint64_t size, uint32_t use,
                              unsigned budget)
{
    const struct ir_module *module = recovery->module;
    for (const struct memory_write *write = pointer.object->writes; write; write = write->earlier) {
        const struct ir_instruction *writer = &module->instructions[write->instruction];
        uint32_t target = ir_written_pointer(module, writer);
        const struct ir_type *type =
            target == IR_NONE ? NULL : ir_type_pointee(module->instructions[target].type);
        struct memory_pointer field = {pointer.object, write->start, true};
        struct memory_moment since;
        if (!type || write->start < pointer.offset || write->end > pointer.offset + size ||
            write->end - write->start != type->size ||
            (writer->op != IR_STORE && type->size == size) ||
            !memory_settles(&recovery->memory, field, type->size, use, &since) ||
            since.write != write)
            continue;
        struct symbol *part =
            symbol_part_at(recovery, symbol, (uint32_t)(write->start - pointer.offset), type);
        if (writer->op == IR_STORE)
            symbol_add_value(recovery, part, ir_operand(module, writer, 0), write->instruction);
        else
            add_pointer(recovery, part, field, IR_NONE, use, budget);
    }
}

// What the memory was copied from has the symbol sooner. The copy of a parameter keeps it after the
// register that points at the parameter has been reused.
static void add_pointer(struct recovery *recovery, struct symbol *symbol,
                        struct memory_pointer pointer, uint32_t value, uint32_t use,
                        unsigned budget)
{
    const struct type *type = symbol_layout(recovery, symbol);
    uint64_t size = type ? type->size : 0;
    bool has_parts = type && type->kind >= TYPE_STRING;
    while (size > 0 && budget-- > 0) {
        const struct memory_object *object = pointer.object;
        struct memory_moment since;
        if (is_constant_of_size(pointer, size))
            add_constant(recovery, symbol, IR_NONE, pointer, use);
        if (!object || !memory_settles(&recovery->memory, pointer, size, use, &since)) {
            add_seen(recovery, symbol, pointer, value, use);
            return;
        }
        add_fact(recovery, symbol, (struct symbol_fact){FACT_MEMORY, .pointer = pointer, since});
        if (!object->local && object->copy && !object->writes &&
            pointer.offset + size <= object->copy->local->type->size)
            add_fact(recovery, symbol,
                     (struct symbol_fact){FACT_MEMORY,
                                          .pointer = {object->copy, pointer.offset, true},
                                          {object->copy->writes, IR_NONE}});
        if (has_parts)
            add_written_parts(recovery, symbol, pointer, size, use, budget);
        if (!since.write)
            return;
        pointer = memory_source(&recovery->memory, since.write, pointer.offset, size);
        if (pointer.object && pointer.object->escapes)
            return;
        value = IR_NONE;
        use = since.write->instruction;
    }
}

void symbol_add_part(struct recovery *recovery, struct symbol *symbol, struct memory_object *object,
                     uint32_t offset, uint32_t use)
{
    add_pointer(recovery, symbol, (struct memory_pointer){object, offset, true}, IR_NONE, use,
                LONGEST_CHAIN);
}

void symbol_add_object(struct recovery *recovery, struct symbol *symbol,
                       struct memory_object *object, uint32_t use)
{
    if (type_fits(recovery, symbol->type, object->local->type))
        symbol_add_part(recovery, symbol, object, 0, use);
}

static bool fits_register(const struct ir_type *type)
{
    return type->size <= sizeof(uint64_t) &&
           (type->kind == IR_TYPE_BOOL || type->kind == IR_TYPE_UINT ||
            type->kind == IR_TYPE_POINTER);
}

// The IR does not print the type of arithmetic, which is that of an operand.
static const struct ir_type *type_of_value(const struct ir_module *module, uint32_t value)
{
    for (unsigned steps = 0; value != IR_NONE && steps < TERM_DEPTH_LIMIT; steps++) {
        const struct ir_instruction *instruction = &module->instructions[value];
        if (instruction->type || instruction->op != IR_BINARY)
            return instruction->type;
        value = ir_operand(module, instruction, 0);
    }
    return NULL;
}

static bool is_scalar(struct recovery *recovery, const struct symbol *symbol)
{
    const struct type *type = symbol_layout(recovery, symbol);
    return type && type->kind <= TYPE_REFERENCE && type->size <= sizeof(uint64_t);
}

void symbol_add_word(struct recovery *recovery, struct symbol *symbol, uint32_t value)
{
    add_fact(recovery, symbol, (struct symbol_fact){FACT_VALUE, .value = value});
}

void symbol_add_value(struct recovery *recovery, struct symbol *symbol, uint32_t value,
                      uint32_t use)
{
    const struct ir_module *module = recovery->module;
    if (value == IR_NONE)
        return;
    const struct ir_type *type = type_of_value(module, value), *pointee = ir_type_pointee(type);
    if (pointee && !fits_register(pointee) && term_resolve(symbol->type)->kind != TERM_REFERENCE) {
        if (type_fits(recovery, symbol->type, pointee))
            add_pointer(recovery, symbol, recovery->memory.pointers[value], value, use,
                        LONGEST_CHAIN);
        return;
    }
    // The standard library widens narrow integers to add them, so sizes need not agree.
    if (type && term_is_hole(symbol->type))
        type_fits(recovery, symbol->type, type);
    if (!is_scalar(recovery, symbol) || (type && !fits_register(type)))
        return;
    value = ir_underlying_value(module, value);
    if (value == IR_NONE)
        return;
    const struct ir_instruction *source = &module->instructions[value];
    uint32_t address = ir_operand(module, source, 0);
    if (source->op == IR_CONST) {
        if (source->is_number)
            add_constant(recovery, symbol, value, (struct memory_pointer){0}, use);
        return;
    }
    if (source->op == IR_LOAD && address != IR_NONE &&
        type_fits(recovery, symbol->type, source->type))
        add_pointer(recovery, symbol, recovery->memory.pointers[address], IR_NONE, value,
                    LONGEST_CHAIN);
    symbol_add_word(recovery, symbol, value);
}
