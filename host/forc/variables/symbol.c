// Symbols, and the facts that tie them to the IR.
#include "common/text.h"
#include "host/forc/variables/recovery.h"

// A value that is used all over is found by its first uses.
enum { FACT_LIMIT = 24 };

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

struct symbol *symbol_member(struct recovery *recovery, struct symbol *whole, const char *name,
                             struct term *type)
{
    struct symbol *member = symbol_create(recovery, type);
    uint64_t position = UINT64_MAX;
    text_parse_u64(name, &position);
    SYNTAX_FOR_EACH (field, whole->literal ? whole->literal->child : NULL) {
        struct symbol *given = whole->meanings[field->id].symbol;
        if ((field->label ? g_str_equal(field->label, name) : position-- == 0) && given)
            member->same = given;
    }
    if (member_offset(recovery, whole->type, name, &member->offset))
        member->whole = whole;
    return member;
}

static const struct type *type_of_term(struct recovery *recovery, struct term *term)
{
    uint32_t type = layout_type(recovery->layouts, term);
    return type == MODEL_NONE ? NULL : variable_table_type(recovery->table, type);
}

struct symbol *symbol_element(struct recovery *recovery, struct symbol *array,
                              const struct symbol *index, struct term *type)
{
    struct symbol *element = symbol_create(recovery, type);
    const struct type *layout = type_of_term(recovery, array->type);
    if (layout && layout->kind == TYPE_ARRAY && index->is_constant &&
        index->constant < layout->count) {
        element->whole = array;
        element->offset = (uint32_t)index->constant * (layout->size / layout->count);
    }
    return element;
}

static void add_fact(struct recovery *recovery, struct symbol *symbol, struct fact fact)
{
    struct fact **link = &symbol->facts;
    for (; *link; link = &(*link)->next) {
        const struct fact *old = *link;
        if (old->kind == fact.kind && old->value == fact.value &&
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
    add_fact(recovery, symbol, (struct fact){FACT_CONSTANT, value, pointer, .since = since});
}

static bool is_constant_of_size(struct memory_pointer pointer, uint64_t size)
{
    const struct ir_local *local = pointer.object ? pointer.object->local : NULL;
    return local && local->initializer && !local->is_mutable && !local->has_slot &&
           pointer.has_offset && pointer.offset == 0 && local->type->size == size;
}

// What the memory was copied from has the symbol sooner. The copy of a parameter keeps it after the
// register that points at the parameter has been reused.
static void add_pointer(struct recovery *recovery, struct symbol *symbol,
                        struct memory_pointer pointer, uint32_t use)
{
    enum { LONGEST_CHAIN = 6 };
    const struct type *type = type_of_term(recovery, symbol->type);
    uint64_t size = type ? type->size : 0;
    for (unsigned steps = 0; size > 0 && steps < LONGEST_CHAIN; steps++) {
        const struct memory_object *object = pointer.object;
        struct memory_moment since;
        if (is_constant_of_size(pointer, size))
            add_constant(recovery, symbol, IR_NONE, pointer, use);
        if (!object || !memory_settles(&recovery->memory, pointer, size, use, &since))
            return;
        add_fact(recovery, symbol, (struct fact){FACT_MEMORY, .pointer = pointer, since});
        if (!object->local && object->copy && !object->writes &&
            pointer.offset + size <= object->copy->local->type->size)
            add_fact(recovery, symbol,
                     (struct fact){FACT_MEMORY,
                                   .pointer = {object->copy, pointer.offset, true},
                                   {object->copy->writes, IR_NONE}});
        if (!since.write)
            return;
        pointer = memory_source(&recovery->memory, since.write, pointer.offset, size);
        if (pointer.object && pointer.object->escapes)
            return;
        use = since.write->instruction;
    }
}

void symbol_add_part(struct recovery *recovery, struct symbol *symbol, struct memory_object *object,
                     uint32_t offset, uint32_t use)
{
    add_pointer(recovery, symbol, (struct memory_pointer){object, offset, true}, use);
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

static bool is_scalar(struct recovery *recovery, struct term *term)
{
    const struct type *type = type_of_term(recovery, term);
    return type && type->kind <= TYPE_REFERENCE && type->size <= sizeof(uint64_t);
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
            add_pointer(recovery, symbol, recovery->memory.pointers[value], use);
        return;
    }
    // The standard library widens narrow integers to add them, so sizes need not agree.
    if (type && term_is_hole(symbol->type))
        type_fits(recovery, symbol->type, type);
    if (!is_scalar(recovery, symbol->type) || (type && !fits_register(type)))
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
        add_pointer(recovery, symbol, recovery->memory.pointers[address], value);
    add_fact(recovery, symbol, (struct fact){FACT_VALUE, .value = value});
}
