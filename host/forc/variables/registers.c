#include "host/forc/variables/registers.h"

#include <string.h>

#include "common/bytes.h"
#include "host/model/code.h"
#include "host/model/frame.h"

enum { ARGUMENT_REGISTERS = 6, LINK_LIMIT = 8 };

#define BIT(number) (UINT64_C(1) << (number))

// Lists are threaded through arrays, by indexes that count from 1.
struct stay {
    uint32_t start, end; // the instructions before which the register has the content
    uint32_t next;
    uint8_t number;
};

struct link {
    uint32_t content;
    uint32_t next;
};

struct machine_block {
    uint32_t first, end;
    uint32_t first_edge; // into it
    uint64_t written;
    uint32_t visitor;
    uint32_t *contents; // at its end, once it has been traced
};

struct edge {
    uint32_t from;
    uint32_t next;
};

struct registers {
    const struct join *join;
    uint32_t *links_of; // by value
    GArray *links, *stays;
    GArray *stays_of; // by content; the first REG_COUNT are those at the function's entry
    GArray *blocks, *edges;
    uint32_t contents[REG_COUNT], since[REG_COUNT];
};

struct registers *registers_create(const struct join *join)
{
    struct registers *registers = ARENA_NEW(join->arena, struct registers, 1);
    registers->join = join;
    registers->links_of = ARENA_NEW(join->arena, uint32_t, join->module->instruction_count);
    GArray **arrays[] = {&registers->links, &registers->stays, &registers->stays_of,
                         &registers->blocks, &registers->edges};
    const guint sizes[] = {sizeof(struct link), sizeof(struct stay), sizeof(uint32_t),
                           sizeof(struct machine_block), sizeof(struct edge)};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        *arrays[i] = arena_adopt(join->arena, g_array_new(false, true, sizes[i]),
                                 (GDestroyNotify)g_array_unref);
    return registers;
}

uint32_t ir_underlying_value(const struct ir_module *module, uint32_t value)
{
    // `(word: v7) -> u64 word`, with no lines.
    const struct ir_instruction *block = value == IR_NONE ? NULL : &module->instructions[value];
    if (!block || block->op != IR_ASM || block->number > 0 || block->operand_count != 1)
        return value;
    const char *result = strrchr(block->text, ' ');
    size_t length = result ? strlen(result + 1) : 0;
    if (!result || block->text[0] != '(' || !g_str_has_prefix(block->text + 1, result + 1) ||
        block->text[1 + length] != ':')
        return value;
    return ir_operand(module, block, 0);
}

static void add_link(struct registers *registers, uint32_t value, unsigned number)
{
    const struct ir_module *module = registers->join->module;
    value = ir_underlying_value(module, value);
    if (value == IR_NONE || number < REG_FIRST_WRITABLE ||
        module->instructions[value].op == IR_CONST)
        return;
    struct link link = {registers->contents[number], registers->links_of[value]};
    unsigned count = 0;
    for (uint32_t at = link.next; at;
         at = g_array_index(registers->links, struct link, at - 1).next) {
        if (g_array_index(registers->links, struct link, at - 1).content == link.content ||
            ++count == LINK_LIMIT)
            return;
    }
    g_array_append_val(registers->links, link);
    registers->links_of[value] = registers->links->len;
}

static uint32_t new_content(struct registers *registers)
{
    g_array_set_size(registers->stays_of, registers->stays_of->len + 1);
    return registers->stays_of->len - 1;
}

// From instruction `index` on, the register has this content.
static void set_content(struct registers *registers, unsigned number, uint32_t content,
                        uint32_t index)
{
    if (registers->contents[number] == content)
        return;
    if (registers->since[number] < index) {
        uint32_t *first =
            &g_array_index(registers->stays_of, uint32_t, registers->contents[number]);
        struct stay stay = {registers->since[number], index, *first, (uint8_t)number};
        g_array_append_val(registers->stays, stay);
        *first = registers->stays->len;
    }
    registers->contents[number] = content;
    registers->since[number] = index;
}

static uint64_t written_by(const struct join *join, uint32_t index)
{
    struct instruction decoded = join->assembly.instructions[index].decoded;
    uint32_t word = load_be32(join->bytecode + (size_t)index * INSTRUCTION_SIZE);
    if (decoded.opcode == OP_JAL)
        return ~(BIT(FORC_LAST_SAVED + 1) - 1) & ~BIT(FORC_LOCALS);
    if (decoded.opcode == OP_POPL || decoded.opcode == OP_POPH)
        return (uint64_t)decoded.imm << (decoded.opcode == OP_POPL ? 16 : 40);
    return (frame_instruction_writes(word, decoded.a) ? BIT(decoded.a) : 0) |
           (frame_instruction_writes(word, decoded.b) ? BIT(decoded.b) : 0);
}

static bool computes(const struct ir_instruction *operation, uint8_t opcode, bool *has_immediate)
{
    static const struct {
        const char *mnemonic;
        uint8_t opcode, with_immediate;
    } operations[] = {
        {"add", OP_ADD, OP_ADDI}, {"sub", OP_SUB, OP_SUBI}, {"mul", OP_MUL, OP_MULI},
        {"div", OP_DIV, OP_DIVI}, {"mod", OP_MOD, OP_MODI}, {"and", OP_AND, OP_ANDI},
        {"or", OP_OR, OP_ORI},    {"xor", OP_XOR, OP_XORI}, {"lsh", OP_SLL, OP_SLLI},
        {"rsh", OP_SRL, OP_SRLI}, {"eq", OP_EQ, OP_EQ},     {"lt", OP_LT, OP_LT},
        {"gt", OP_GT, OP_GT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        *has_immediate = operations[i].opcode != opcode;
        if (!*has_immediate || operations[i].with_immediate == opcode)
            return g_str_equal(operations[i].mnemonic, operation->mnemonic);
    }
    return false;
}

static bool is_constant(const struct ir_module *module, uint32_t value)
{
    return value != IR_NONE && module->instructions[value].op == IR_CONST;
}

// Links the operands of the instruction, and returns the value that it puts in its first register.
static uint32_t link_operands(struct registers *registers, uint32_t index)
{
    const struct ir_module *module = registers->join->module;
    const struct join_origin *origin = &registers->join->origins[index];
    const struct asm_instruction *machine = &registers->join->assembly.instructions[index];
    struct instruction decoded = machine->decoded;
    if (origin->instruction == IR_NONE || origin->is_helper)
        return IR_NONE;
    const struct ir_instruction *source = &module->instructions[origin->instruction];
    uint32_t left = ir_operand(module, source, 0), right = ir_operand(module, source, 1);
    bool has_immediate;
    if ((source->op == IR_BINARY || source->op == IR_COMPARE) && machine->role == ASM_PLAIN &&
        computes(source, decoded.opcode, &has_immediate)) {
        if (!has_immediate) {
            add_link(registers, left, decoded.b);
            add_link(registers, right, decoded.c);
        } else if (is_constant(module, left) || is_constant(module, right)) {
            add_link(registers, is_constant(module, left) ? right : left, decoded.b);
        }
        return origin->instruction;
    }
    if (source->op == IR_STORE && machine->role == ASM_STORE &&
        (decoded.opcode == OP_SW || decoded.opcode == OP_SB))
        add_link(registers, left, decoded.b);
    if (source->op == IR_RETURN && decoded.opcode == OP_MOVE && decoded.a == FORC_RETURN_VALUE)
        return left;
    if (source->op == IR_CALL && machine->role == ASM_CALL_RESULT && decoded.opcode == OP_MOVE)
        return origin->instruction;
    if (source->op == IR_CALL && decoded.opcode == OP_JAL) {
        uint32_t count = source->operand_count;
        for (uint32_t i = 0; i < (count > ARGUMENT_REGISTERS ? ARGUMENT_REGISTERS - 1 : count); i++)
            add_link(registers, ir_operand(module, source, i), FORC_ARGUMENT_0 - i);
    }
    return IR_NONE;
}

// With more than six parameters, the sixth register points at the rest.
static uint32_t parameter_loaded(const struct registers *registers, const struct ir_block *entry,
                                 uint32_t index)
{
    enum { POINTER = FORC_ARGUMENT_0 - ARGUMENT_REGISTERS + 1 };
    struct instruction decoded = registers->join->assembly.instructions[index].decoded;
    uint32_t parameter = ARGUMENT_REGISTERS - 1 + decoded.imm;
    bool loads = entry->argument_count > ARGUMENT_REGISTERS && decoded.opcode == OP_LW &&
                 registers->contents[decoded.b] == POINTER && parameter < entry->argument_count;
    return loads ? entry->first + parameter : IR_NONE;
}

static void trace_instruction(struct registers *registers, const struct ir_block *entry,
                              uint32_t index)
{
    struct instruction decoded = registers->join->assembly.instructions[index].decoded;
    uint32_t result = link_operands(registers, index);
    if (result == IR_NONE)
        result = parameter_loaded(registers, entry, index);
    if (decoded.opcode == OP_MOVE && decoded.b >= REG_FIRST_WRITABLE) {
        set_content(registers, decoded.a, registers->contents[decoded.b], index + 1);
    } else {
        for (uint64_t mask = written_by(registers->join, index); mask; mask &= mask - 1)
            set_content(registers, (unsigned)__builtin_ctzll(mask), new_content(registers),
                        index + 1);
    }
    add_link(registers, result, decoded.a);
    // A result that is not used is never moved out of the register that it comes back in.
    uint32_t source = registers->join->origins[index].instruction;
    if (decoded.opcode == OP_JAL && source != IR_NONE &&
        registers->join->module->instructions[source].op == IR_CALL)
        add_link(registers, source, FORC_RETURN_VALUE);
}

static struct machine_block *block_at(const struct registers *registers, uint32_t block)
{
    return &g_array_index(registers->blocks, struct machine_block, block);
}

static const struct edge *edge_at(const struct registers *registers, uint32_t edge)
{
    return edge ? &g_array_index(registers->edges, struct edge, edge - 1) : NULL;
}

static void add_edge(struct registers *registers, uint32_t from, uint32_t to)
{
    struct edge edge = {from, block_at(registers, to)->first_edge};
    g_array_append_val(registers->edges, edge);
    block_at(registers, to)->first_edge = registers->edges->len;
}

// Sets `*target_ret` to IR_NONE for what is no jump within the function. False if it cannot tell.
static bool read_jump(const struct join *join, const struct asm_function *code, uint32_t index,
                      uint32_t *target_ret)
{
    struct instruction decoded = join->assembly.instructions[index].decoded;
    uint64_t target;
    *target_ret = IR_NONE;
    if (!opcode_is_jump(decoded.opcode) || decoded.opcode == OP_JAL)
        return true;
    if (!instruction_jump_target(decoded, (uint64_t)index * INSTRUCTION_SIZE, &target))
        return false;
    target /= INSTRUCTION_SIZE;
    *target_ret = (uint32_t)target;
    return target >= code->first && target < code->end;
}

static bool falls_through(struct instruction decoded)
{
    if (decoded.opcode == OP_JAL)
        return decoded.a != REG_ZERO;
    return decoded.opcode != OP_RET && decoded.opcode != OP_RETD && decoded.opcode != OP_RVRT &&
           (!opcode_is_jump(decoded.opcode) || opcode_is_conditional_jump(decoded.opcode));
}

static bool find_blocks(struct registers *registers, const struct asm_function *code)
{
    const struct join *join = registers->join;
    // First whether a block starts at each instruction, then the block that it is in.
    g_autofree uint32_t *block_of = g_new0(uint32_t, code->end - code->first + 1);
    uint32_t target;
    for (uint32_t i = code->first; i < code->end; i++) {
        if (!read_jump(join, code, i, &target))
            return false;
        if (target != IR_NONE)
            block_of[target - code->first] = true;
        if (target != IR_NONE || !falls_through(join->assembly.instructions[i].decoded))
            block_of[i + 1 - code->first] = true;
    }
    for (uint32_t i = code->first; i < code->end; i++) {
        if (i == code->first || block_of[i - code->first])
            g_array_append_vals(registers->blocks, &(struct machine_block){.first = i}, 1);
        block_of[i - code->first] = registers->blocks->len - 1;
        block_at(registers, registers->blocks->len - 1)->end = i + 1;
        block_at(registers, registers->blocks->len - 1)->written |= written_by(join, i);
    }
    for (uint32_t block = 0; block < registers->blocks->len; block++) {
        uint32_t last = block_at(registers, block)->end - 1;
        if (read_jump(join, code, last, &target) && target != IR_NONE)
            add_edge(registers, block, block_of[target - code->first]);
        if (last + 1 < code->end && falls_through(join->assembly.instructions[last].decoded))
            add_edge(registers, block, block + 1);
    }
    return true;
}

// What is written on the ways from a block back to itself. All, if such a way has another entrance.
static uint64_t written_in_loop(struct registers *registers, uint32_t header)
{
    g_autoptr(GArray) pending = NULL;
    uint64_t written = 0;
    for (uint32_t block = header;;) {
        for (const struct edge *edge = edge_at(registers, block_at(registers, block)->first_edge);
             edge; edge = edge_at(registers, edge->next)) {
            struct machine_block *from = block_at(registers, edge->from);
            if (edge->from < header && block != header)
                return UINT64_MAX;
            if (edge->from < header || from->visitor == header + 1)
                continue;
            from->visitor = header + 1;
            written |= from->written;
            pending = pending ? pending : g_array_new(false, false, sizeof(uint32_t));
            g_array_append_val(pending, edge->from);
        }
        if (!pending || pending->len == 0)
            return written;
        block = g_array_index(pending, uint32_t, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
    }
}

static void enter_block(struct registers *registers, uint32_t index)
{
    const struct machine_block *block = block_at(registers, index);
    const uint32_t *common = index == 0 ? registers->contents : NULL;
    uint64_t differing = written_in_loop(registers, index);
    for (const struct edge *edge = edge_at(registers, block->first_edge); edge;
         edge = edge_at(registers, edge->next)) {
        const uint32_t *contents = block_at(registers, edge->from)->contents;
        common = common ? common : contents;
        for (unsigned number = 0; contents && contents != common && number < REG_COUNT; number++)
            differing |= (uint64_t)(contents[number] != common[number]) << number;
    }
    for (unsigned number = REG_FIRST_WRITABLE; number < REG_COUNT; number++)
        set_content(registers, number,
                    !common || differing & BIT(number) ? new_content(registers) : common[number],
                    block->first);
}

void registers_trace(struct registers *registers, uint32_t function)
{
    const struct join *join = registers->join;
    const struct asm_function *code = join->code[function];
    const struct ir_block *entry =
        &join->module->blocks[join->module->functions[function].first_block];
    GArray *arrays[] = {registers->stays, registers->stays_of, registers->blocks, registers->edges};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_set_size(arrays[i], 0);
    if (!find_blocks(registers, code))
        return;
    for (unsigned number = 0; number < REG_COUNT; number++) {
        registers->contents[number] = new_content(registers);
        registers->since[number] = code->first;
    }
    uint32_t count = entry->argument_count;
    for (uint32_t i = 0; i < (count > ARGUMENT_REGISTERS ? ARGUMENT_REGISTERS - 1 : count); i++)
        add_link(registers, entry->first + i, FORC_ARGUMENT_0 - i);

    g_autofree uint32_t *ends = g_new(uint32_t, (size_t)registers->blocks->len * REG_COUNT);
    for (uint32_t index = 0; index < registers->blocks->len; index++) {
        struct machine_block *block = block_at(registers, index);
        enter_block(registers, index);
        for (uint32_t i = block->first; i < block->end; i++)
            trace_instruction(registers, entry, i);
        block->contents = memcpy(ends + (size_t)index * REG_COUNT, registers->contents,
                                 sizeof registers->contents);
    }
    uint32_t nothing = new_content(registers);
    for (unsigned number = REG_FIRST_WRITABLE; number < REG_COUNT; number++)
        set_content(registers, number, nothing, code->end);
}

unsigned registers_find(const struct registers *registers, uint32_t value, uint32_t index,
                        uint32_t *until)
{
    // The lowest number is the best: a callee keeps it, so a caller's frame still has the value.
    const struct stay *best = NULL;
    uint32_t next_change = *until;
    for (uint32_t at = registers->links_of[value]; at;) {
        const struct link *link = &g_array_index(registers->links, struct link, at - 1);
        for (uint32_t each = g_array_index(registers->stays_of, uint32_t, link->content); each;) {
            const struct stay *stay = &g_array_index(registers->stays, struct stay, each - 1);
            if (stay->start > index)
                next_change = MIN(next_change, stay->start);
            else if (index < stay->end && (!best || stay->number < best->number))
                best = stay;
            each = stay->next;
        }
        at = link->next;
    }
    *until = best ? MIN(next_change, best->end) : next_change;
    return best ? best->number : 0;
}
