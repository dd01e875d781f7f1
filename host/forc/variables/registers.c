#include "host/forc/variables/registers.h"

#include <string.h>

#include "common/search.h"
#include "host/forc/listing/ir_operation.h"
#include "host/forc/variables/machine_blocks.h"

enum { LINK_LIMIT = 8 };

// Lists are threaded through arrays, by indexes that count from 1.
struct stay {
    uint32_t start, end; // the instructions before which the register has the content
    uint32_t next;
    uint8_t number;
};

struct content_link {
    uint32_t content;
    uint32_t next;
};

struct register_tracker {
    const struct join *join;
    const struct register_roles *roles;
    uint32_t *links_of; // by value
    GArray *links, *stays;
    GArray *stays_of; // by content; the first REG_COUNT are those at the function's entry
    uint32_t contents[REG_COUNT], since[REG_COUNT];
    struct machine_block *blocks; // NULL if the function's jumps cannot be followed
    uint32_t block_count;
};

struct register_tracker *registers_create(const struct join *join)
{
    struct register_tracker *registers = ARENA_NEW(join->arena, struct register_tracker, 1);
    registers->join = join;
    registers->roles = join->conventions->registers;
    registers->links_of = ARENA_NEW(join->arena, uint32_t, join->module->instruction_count);
    registers->links = arena_array(join->arena, sizeof(struct content_link));
    registers->stays = arena_array(join->arena, sizeof(struct stay));
    registers->stays_of = arena_array(join->arena, sizeof(uint32_t));
    return registers;
}

uint32_t ir_underlying_value(const struct ir_module *module, uint32_t value)
{
    // `(word: v7) -> u64 word`, with no lines.
    const struct ir_instruction *block = value == IR_NONE ? NULL : &module->instructions[value];
    if (block && block->op == IR_BITCAST && block->type && block->type->size == WORD_SIZE)
        return ir_operand(module, block, 0);
    if (!block || block->op != IR_ASM || block->number > 0 || block->operand_count != 1)
        return value;
    const char *result = strrchr(block->text, ' ');
    size_t length = result ? strlen(result + 1) : 0;
    if (!result || block->text[0] != '(' || !g_str_has_prefix(block->text + 1, result + 1) ||
        block->text[1 + length] != ':')
        return value;
    return ir_operand(module, block, 0);
}

static void add_link(struct register_tracker *registers, uint32_t value, unsigned number)
{
    const struct ir_module *module = registers->join->module;
    value = ir_underlying_value(module, value);
    if (value == IR_NONE || number < REG_FIRST_WRITABLE ||
        module->instructions[value].op == IR_CONST)
        return;
    struct content_link link = {registers->contents[number], registers->links_of[value]};
    unsigned count = 0;
    for (uint32_t at = link.next; at;
         at = g_array_index(registers->links, struct content_link, at - 1).next) {
        if (g_array_index(registers->links, struct content_link, at - 1).content == link.content ||
            ++count == LINK_LIMIT)
            return;
    }
    g_array_append_val(registers->links, link);
    registers->links_of[value] = registers->links->len;
}

static uint32_t new_content(struct register_tracker *registers)
{
    return g_array_append_vals(registers->stays_of, &(uint32_t){0}, 1)->len - 1;
}

// From instruction `index` on, the register has this content.
static void set_content(struct register_tracker *registers, unsigned number, uint32_t content,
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

static uint32_t passed_in_registers(const struct register_roles *roles, uint32_t count)
{
    return count > roles->argument_count ? roles->argument_count - 1U : count;
}

struct passing registers_passing(const struct register_tracker *registers, uint32_t value)
{
    const struct ir_module *module = registers->join->module;
    uint32_t block = module->instructions[value].block;
    const struct ir_block *entry = &module->blocks[block];
    if (module->instructions[value].op != IR_ARGUMENT ||
        module->functions[entry->function].first_block != block)
        return (struct passing){0};
    uint32_t index = value - entry->first;
    uint32_t direct = MIN(index, passed_in_registers(registers->roles, entry->argument_count));
    return (struct passing){
        .number = registers->roles->first_argument - direct,
        .is_in_memory = index >= passed_in_registers(registers->roles, entry->argument_count),
        .offset = (index - direct) * WORD_SIZE};
}

static bool is_constant(const struct ir_module *module, uint32_t value)
{
    return value != IR_NONE && module->instructions[value].op == IR_CONST;
}

// Links the operands of the instruction, and returns the value that it puts in its first register.
static uint32_t link_operands(struct register_tracker *registers, uint32_t index)
{
    const struct ir_module *module = registers->join->module;
    const struct join_origin *origin = &registers->join->origins[index];
    const struct asm_instruction *machine = &registers->join->assembly.instructions[index];
    struct instruction decoded = machine->decoded;
    if (origin->instruction == IR_NONE || origin->is_helper)
        return IR_NONE;
    const struct ir_instruction *source = &module->instructions[origin->instruction];
    uint32_t left = ir_operand(module, source, 0), right = ir_operand(module, source, 1);
    if ((source->op == IR_BINARY || source->op == IR_COMPARE) && machine->role == ASM_PLAIN &&
        ir_opcode(source) == asm_general_opcode(decoded.opcode)) {
        if (ir_opcode(source) == decoded.opcode) {
            add_link(registers, left, decoded.b);
            add_link(registers, right, decoded.c);
        } else if (is_constant(module, left) || is_constant(module, right)) {
            add_link(registers, is_constant(module, left) ? right : left, decoded.b);
        }
        return origin->instruction;
    }
    if ((source->op == IR_LOAD && machine->role == ASM_LOAD &&
         (decoded.opcode == OP_LW || decoded.opcode == OP_LB)) ||
        (source->op == IR_VM && decoded.opcode == OP_GTF))
        return origin->instruction;
    if (source->op == IR_STORE && machine->role == ASM_STORE &&
        (decoded.opcode == OP_SW || decoded.opcode == OP_SB))
        add_link(registers, left, decoded.b);
    if (source->op == IR_MEMORY_COPY && (decoded.opcode == OP_MCP || decoded.opcode == OP_MCPI)) {
        add_link(registers, left, decoded.a);
        add_link(registers, right, decoded.b);
    }
    if (source->op == IR_RETURN && decoded.opcode == OP_MOVE &&
        decoded.a == registers->roles->return_value)
        return left;
    if (source->op == IR_CALL && machine->role == ASM_CALL_RESULT && decoded.opcode == OP_MOVE)
        return origin->instruction;
    if (source->op == IR_CALL && machine->is_call) {
        uint32_t count = source->operand_count;
        for (uint32_t i = 0; i < passed_in_registers(registers->roles, count); i++)
            add_link(registers, ir_operand(module, source, i),
                     registers->roles->first_argument - i);
    }
    return IR_NONE;
}

// With more than six parameters, the sixth register points at the rest.
static uint32_t parameter_loaded(const struct register_tracker *registers,
                                 const struct ir_block *entry, uint32_t index)
{
    const struct register_roles *roles = registers->roles;
    uint32_t pointer = roles->first_argument - roles->argument_count + 1U;
    struct instruction decoded = registers->join->assembly.instructions[index].decoded;
    uint32_t parameter = roles->argument_count - 1 + decoded.imm;
    bool loads = entry->argument_count > roles->argument_count && decoded.opcode == OP_LW &&
                 registers->contents[decoded.b] == pointer && parameter < entry->argument_count;
    return loads ? entry->first + parameter : IR_NONE;
}

static void trace_instruction(struct register_tracker *registers, const struct ir_block *entry,
                              uint32_t index)
{
    struct instruction decoded = registers->join->assembly.instructions[index].decoded;
    uint32_t result = link_operands(registers, index);
    if (result == IR_NONE)
        result = parameter_loaded(registers, entry, index);
    if (decoded.opcode == OP_MOVE && decoded.b >= REG_FIRST_WRITABLE) {
        set_content(registers, decoded.a, registers->contents[decoded.b], index + 1);
    } else {
        for (uint64_t mask = machine_written(registers->join, index); mask; mask &= mask - 1)
            set_content(registers, (unsigned)__builtin_ctzll(mask), new_content(registers),
                        index + 1);
    }
    add_link(registers, result, decoded.a);
    // A result that is not used is never moved out of the register that it comes back in.
    uint32_t source = registers->join->origins[index].instruction;
    if (registers->join->assembly.instructions[index].is_call && source != IR_NONE &&
        registers->join->module->instructions[source].op == IR_CALL)
        add_link(registers, source, registers->roles->return_value);
}

// `ends` has the contents at the end of each earlier block.
static void enter_block(struct register_tracker *registers, struct machine_block *block,
                        const struct machine_block *first, const uint32_t *ends)
{
    const uint32_t *common = NULL;
    uint64_t differing = machine_written_in_loop(block);
    for (const struct machine_edge *edge = block->edges; edge; edge = edge->next) {
        if (edge->from >= block)
            continue;
        const uint32_t *contents = ends + (edge->from - first) * REG_COUNT;
        common = common ? common : contents;
        for (unsigned number = 0; contents != common && number < REG_COUNT; number++)
            differing |= (uint64_t)(contents[number] != common[number]) << number;
    }
    if (!common && block != first)
        differing = UINT64_MAX;
    for (unsigned number = REG_FIRST_WRITABLE; number < REG_COUNT; number++) {
        if (differing >> number & 1)
            set_content(registers, number, new_content(registers), block->first);
        else if (common)
            set_content(registers, number, common[number], block->first);
    }
}

void registers_trace(struct register_tracker *registers, struct arena *scratch, uint32_t function)
{
    const struct join *join = registers->join;
    const struct asm_function *code = join->code[function];
    const struct ir_block *entry =
        &join->module->blocks[join->module->functions[function].first_block];
    g_array_set_size(registers->stays, 0);
    g_array_set_size(registers->stays_of, 0);
    registers->blocks = machine_blocks_find(scratch, join, code, &registers->block_count);
    struct machine_block *blocks = registers->blocks;
    uint32_t block_count = registers->block_count;
    if (!blocks)
        return;
    for (unsigned number = 0; number < REG_COUNT; number++) {
        registers->contents[number] = new_content(registers);
        registers->since[number] = code->first;
    }
    uint32_t count = entry->argument_count;
    for (uint32_t i = 0; i < passed_in_registers(registers->roles, count); i++)
        add_link(registers, entry->first + i, registers->roles->first_argument - i);

    g_autofree uint32_t *ends = g_new(uint32_t, (size_t)block_count * REG_COUNT);
    for (size_t index = 0; index < block_count; index++) {
        enter_block(registers, &blocks[index], blocks, ends);
        for (uint32_t i = blocks[index].first; i < blocks[index].end; i++)
            trace_instruction(registers, entry, i);
        memcpy(ends + index * REG_COUNT, registers->contents, sizeof registers->contents);
    }
    uint32_t nothing = new_content(registers);
    for (unsigned number = REG_FIRST_WRITABLE; number < REG_COUNT; number++)
        set_content(registers, number, nothing, code->end);
}

unsigned registers_find(const struct register_tracker *registers, uint32_t value, uint32_t index,
                        uint32_t *until)
{
    // The lowest number is the best: a callee keeps it, so a caller's frame still has the value.
    const struct stay *best = NULL;
    uint32_t next_change = *until;
    for (uint32_t at = registers->links_of[value]; at;) {
        const struct content_link *link =
            &g_array_index(registers->links, struct content_link, at - 1);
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

static const struct machine_block *block_of(const struct register_tracker *registers,
                                            uint32_t index)
{
    return &registers->blocks[FIRST_ABOVE(registers->blocks, registers->block_count, end, index)];
}

bool registers_has_run(const struct register_tracker *registers, uint32_t earlier, uint32_t index,
                       uint32_t *until)
{
    if (!registers->blocks)
        return false;
    const struct machine_block *block = block_of(registers, index);
    *until = MIN(*until, earlier >= index ? MIN(earlier + 1, block->end) : block->end);
    return earlier < index && machine_dominates(block_of(registers, earlier), block);
}

unsigned registers_find_earlier(const struct register_tracker *registers, uint32_t value,
                                uint32_t index, uint32_t *until, uint32_t *earlier_ret)
{
    unsigned number = 0;
    for (uint32_t at = registers->links_of[value]; at;) {
        const struct content_link *link =
            &g_array_index(registers->links, struct content_link, at - 1);
        for (uint32_t each = g_array_index(registers->stays_of, uint32_t, link->content); each;) {
            const struct stay *stay = &g_array_index(registers->stays, struct stay, each - 1);
            each = stay->next;
            if (!registers_has_run(registers, stay->start, index, until))
                continue;
            uint32_t last = MIN(stay->end, index) - 1;
            if (!registers_has_run(registers, last, index, until))
                last = MIN(last, block_of(registers, stay->start)->end - 1);
            if (!number || last > *earlier_ret) {
                number = stay->number;
                *earlier_ret = last;
            }
        }
        at = link->next;
    }
    return number;
}
