#include "host/forc/join/flow.h"

#include <string.h>

#include "common/opcode.h"

enum { LARGEST_OFFSET = 4095 * WORD_SIZE };

uint32_t flow_successors(const struct ir_module *module, uint32_t block, uint32_t successors_ret[2])
{
    const struct ir_instruction *last = ir_terminator(module, block);
    successors_ret[0] = last->target;
    successors_ret[1] = last->else_target;
    return last->op == IR_CONDITIONAL_BRANCH ? 2 : last->op == IR_BRANCH;
}

// Reverse post-order, depth first. `visits` counts each block's successors that have been seen,
// plus one.
static void order_blocks(struct flow *flow, uint32_t function_index, uint8_t *visits,
                         uint32_t *stack)
{
    const struct ir_function *function = &flow->module->functions[function_index];
    uint32_t *order = &flow->order[function->first_block];
    uint32_t depth = 0, first = function->block_count;
    stack[depth++] = function->first_block;
    visits[function->first_block] = 1;
    while (depth > 0) {
        uint32_t block = stack[depth - 1], successors[2];
        if (visits[block] > flow_successors(flow->module, block, successors)) {
            order[--first] = stack[--depth];
            continue;
        }
        uint32_t next = successors[visits[block]++ - 1];
        if (!visits[next]) {
            visits[next] = 1;
            stack[depth++] = next;
        }
    }
    flow->order_count[function_index] = function->block_count - first;
    memmove(order, order + first, flow->order_count[function_index] * sizeof *order);
    for (uint32_t i = 0; i < flow->order_count[function_index]; i++)
        flow->blocks[order[i]].rank = i + 1;
}

struct known flow_operand(const struct flow *flow, const struct ir_instruction *instruction,
                          uint32_t index)
{
    uint32_t value = ir_operand(flow->module, instruction, index);
    return value == IR_NONE ? (struct known){0} : flow->values[value];
}

static struct known fold(const char *operation, struct known left, struct known right)
{
    if (strcmp(operation, "add") == 0)
        return known_sum(left, right);
    bool has_zero = (left.kind == KNOWN_NUMBER && left.number == 0) ||
                    (right.kind == KNOWN_NUMBER && right.number == 0);
    if (has_zero && (strcmp(operation, "mul") == 0 || strcmp(operation, "and") == 0))
        return known_number(0);
    if (left.kind != KNOWN_NUMBER || right.kind != KNOWN_NUMBER)
        return (struct known){0};
    uint64_t a = left.number, b = right.number;
    const struct {
        const char *operation;
        uint64_t result;
    } results[] = {{"eq", a == b},
                   {"lt", a < b},
                   {"gt", a > b},
                   {"sub", a - b},
                   {"mul", a * b},
                   {"and", a & b},
                   {"or", a | b},
                   {"xor", a ^ b},
                   {"div", b ? a / b : 0},
                   {"mod", b ? a % b : 0},
                   {"lsh", b < 64 ? a << b : 0},
                   {"rsh", b < 64 ? a >> b : 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++)
        if (strcmp(operation, results[i].operation) == 0)
            return known_number(results[i].result);
    return (struct known){0};
}

static struct known evaluate(const struct flow *flow, const struct ir_instruction *instruction)
{
    struct known nothing = {0}, first = flow_operand(flow, instruction, 0);
    switch (instruction->op) {
    case IR_GET_LOCAL: {
        const struct ir_local *local = &flow->module->locals[instruction->target];
        return local->has_slot ? (struct known){KNOWN_FRAME_OFFSET, local->offset} : nothing;
    }
    case IR_GET_ELEMENT:
        return instruction->is_number ? known_sum(first, known_number(instruction->number))
                                      : nothing;
    case IR_CAST:
        return first;
    case IR_ASM: // an empty one is a cast
        return instruction->number == 0 && instruction->operand_count == 1 ? first : nothing;
    case IR_BINARY:
    case IR_COMPARE:
        return fold(instruction->mnemonic, first, flow_operand(flow, instruction, 1));
    default:
        return nothing;
    }
}

// Sway's loops have one way in, so one pass in the order of emission finds every dominator.
static uint32_t common_dominator(const struct flow_block *blocks, uint32_t left, uint32_t right)
{
    while (left != right) {
        if (blocks[left].rank > blocks[right].rank)
            left = blocks[left].dominator;
        else
            right = blocks[right].dominator;
    }
    return left;
}

// `left` first holds the size of each subtree, then the next free number within it.
static void number_dominator_tree(struct flow_block *blocks, const uint32_t *order, uint32_t count)
{
    for (uint32_t i = count; i-- > 0;) {
        struct flow_block *block = &blocks[order[i]];
        block->left++;
        if (i > 0)
            blocks[block->dominator].left += block->left;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct flow_block *block = &blocks[order[i]];
        block->entered = i == 0 ? 1 : blocks[block->dominator].left;
        if (i > 0)
            blocks[block->dominator].left += block->left;
        block->left = block->entered + 1;
    }
}

// A block's argument is known if every way in passes the same, as after `true && true`.
static void pass_arguments(struct flow *flow, const struct ir_instruction *branch, uint32_t to)
{
    const struct ir_block *block = &flow->module->blocks[to];
    uint32_t first =
        branch->op == IR_BRANCH ? 0 : 1 + (branch->target == to ? 0 : (uint32_t)branch->number);
    for (uint32_t i = 0; i < block->argument_count; i++) {
        struct known passed = flow_operand(flow, branch, first + i),
                     *value = &flow->values[block->first + i];
        bool agrees = flow->blocks[to].reached == UNLIKELY ||
                      (value->kind == passed.kind && value->number == passed.number);
        *value = agrees && passed.kind == KNOWN_NUMBER ? passed : (struct known){0};
    }
}

static void add_edge(struct flow *flow, uint32_t from, uint32_t to, enum likelihood likelihood)
{
    struct flow_block *target = &flow->blocks[to];
    if (flow_is_backward(flow, from, to))
        return;
    if (!target->heads_loop && MIN(likelihood, flow->blocks[from].reached) != UNLIKELY)
        pass_arguments(flow, ir_terminator(flow->module, from), to);
    target->dominator =
        target->entry_count++ ? common_dominator(flow->blocks, target->dominator, from) : from;
    target->reached = MAX(target->reached, MIN(likelihood, flow->blocks[from].reached));
}

struct known flow_folded_condition(const struct flow *flow, const struct ir_instruction *branch)
{
    uint32_t value = ir_operand(flow->module, branch, 0);
    if (value == IR_NONE || flow->back_end < BACK_END_FOLDS_BRANCHES)
        return (struct known){0};
    enum ir_op op = flow->module->instructions[value].op;
    bool is_computed = op == IR_BINARY || op == IR_COMPARE;
    return is_computed && !flow_is_folded(flow, value) ? (struct known){0} : flow->values[value];
}

// A branch on a literal loses its other side. One on a computed constant may.
static void reach_successors(struct flow *flow, uint32_t block)
{
    const struct ir_instruction *last = ir_terminator(flow->module, block);
    uint32_t successors[2], count = flow_successors(flow->module, block, successors);
    struct known condition = count == 2 ? flow_folded_condition(flow, last) : (struct known){0};
    for (uint32_t i = 0; i < count; i++) {
        enum likelihood edge = LIKELY;
        if (condition.kind == KNOWN_NUMBER && (condition.number != 0) == (i == 1)) {
            bool is_literal =
                flow->module->instructions[ir_operand(flow->module, last, 0)].op == IR_CONST;
            edge = is_literal ? UNLIKELY : POSSIBLE;
        }
        add_edge(flow, block, successors[i], edge);
    }
}

static void walk_forwards(struct flow *flow, uint32_t block, uint32_t *stretch)
{
    const struct ir_module *module = flow->module;
    ++*stretch;
    for (uint32_t i = module->blocks[block].first; i < module->blocks[block].end; i++) {
        const struct ir_instruction *instruction = &module->instructions[i];
        if (instruction->op != IR_CONST && instruction->op != IR_ARGUMENT)
            flow->values[i] = evaluate(flow, instruction);
        flow->stretches[i] = *stretch;
        *stretch += instruction->op == IR_CALL;
    }
    reach_successors(flow, block);
}

static void need(struct flow *flow, uint32_t value, enum likelihood likelihood)
{
    if (value != IR_NONE)
        flow->needed[value] = MAX(flow->needed[value], likelihood);
}

// Whether the value shares the register of its first operand.
static bool is_alias(const struct ir_instruction *instruction)
{
    return instruction->op == IR_CAST || (instruction->op == IR_GET_ELEMENT &&
                                          instruction->is_number && instruction->number == 0);
}

// A word's load or store takes in the constant offsets that were added since the last label or
// call, which leaves those additions with no use.
static void need_address(struct flow *flow, uint32_t access, uint32_t address,
                         enum likelihood likelihood)
{
    enum { LONGEST = 32 };
    const struct ir_module *module = flow->module;
    uint32_t base = address;
    uint64_t offset = 0;
    for (unsigned steps = 0; base != IR_NONE && steps < LONGEST; steps++) {
        const struct ir_instruction *step = &module->instructions[base];
        bool is_near = flow->stretches[base] == flow->stretches[access];
        if (step->op == IR_GET_LOCAL && is_near && module->locals[step->target].has_slot) {
            offset += module->locals[step->target].offset;
            base = IR_NONE;
        } else if (is_alias(step) || (step->op == IR_GET_ELEMENT && step->is_number && is_near)) {
            offset += step->number;
            base = ir_operand(module, step, 0);
        } else {
            break;
        }
    }
    need(flow, offset % WORD_SIZE == 0 && offset < LARGEST_OFFSET ? base : address, likelihood);
}

static bool only_computes(const struct ir_module *module, const struct ir_instruction *block)
{
    static const char *const mnemonics[] = {"lw ",   "lb ",  "add ",  "addi ", "sub ",
                                            "subi ", "mul ", "muli ", "move ", "movi ",
                                            "gtf ",  "gm ",  "eq ",   "meq "};
    for (uint32_t line = block->target; line < block->target + block->number; line++) {
        bool is_known = false;
        for (size_t i = 0; i < G_N_ELEMENTS(mnemonics); i++)
            is_known |= g_str_has_prefix(module->asm_lines[line].text, mnemonics[i]);
        if (!is_known)
            return false;
    }
    return true;
}

bool flow_has_only_a_result(const struct ir_module *module,
                            const struct ir_instruction *instruction)
{
    switch (instruction->op) {
    case IR_BINARY:
    case IR_BITCAST:
    case IR_CAST:
    case IR_COMPARE:
    case IR_GET_ELEMENT:
    case IR_LOAD:
    case IR_NOT:
        return true;
    case IR_ASM:
        return only_computes(module, instruction);
    default:
        return false;
    }
}

static bool is_word(const struct ir_type *type)
{
    return type && type->size == WORD_SIZE;
}

static void need_operands(struct flow *flow, uint32_t index)
{
    const struct ir_module *module = flow->module;
    const struct ir_instruction *instruction = &module->instructions[index];
    enum likelihood likelihood = flow->blocks[instruction->block].reached;
    if (flow_has_only_a_result(module, instruction))
        likelihood = MIN(likelihood, flow->needed[index]);
    bool is_arithmetic = instruction->op == IR_BINARY || instruction->op == IR_COMPARE;
    if (is_arithmetic && flow_is_folded(flow, index))
        likelihood = UNLIKELY;
    if (instruction->op == IR_MEMORY_COPY && instruction->is_number && instruction->number == 0)
        return;
    uint32_t address = IR_NONE;
    if (instruction->op == IR_LOAD && is_word(instruction->type))
        address = 0;
    if (instruction->op == IR_STORE && ir_operand(module, instruction, 1) != IR_NONE) {
        const struct ir_type *stored =
            ir_type_pointee(module->instructions[ir_operand(module, instruction, 1)].type);
        if (stored && stored->size == 0)
            return;
        address = is_word(stored) ? 1 : IR_NONE;
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (i == address)
            need_address(flow, index, ir_operand(module, instruction, i), likelihood);
        else
            need(flow, ir_operand(module, instruction, i), likelihood);
    }
}

static void predict_function(struct flow *flow, uint32_t function_index, uint32_t *stretch)
{
    const struct ir_module *module = flow->module;
    const struct ir_function *function = &module->functions[function_index];
    const uint32_t *order = &flow->order[function->first_block];
    uint32_t count = flow->order_count[function_index];
    for (uint32_t i = function->first; i < function->end; i++)
        if (module->instructions[i].op == IR_CONST && module->instructions[i].is_number)
            flow->values[i] = known_number(module->instructions[i].number);
    for (uint32_t i = 0, successors[2]; i < count; i++)
        for (uint32_t n = flow_successors(module, order[i], successors); n-- > 0;)
            flow->blocks[successors[n]].heads_loop |=
                flow_is_backward(flow, order[i], successors[n]);
    flow->blocks[function->first_block].reached = LIKELY;
    for (uint32_t i = 0; i < count; i++)
        walk_forwards(flow, order[i], stretch);
    number_dominator_tree(flow->blocks, order, count);
    for (uint32_t i = count; i-- > 0;)
        for (uint32_t at = module->blocks[order[i]].end; at-- > module->blocks[order[i]].first;)
            need_operands(flow, at);
}

struct flow flow_predict(struct arena *arena, const struct ir_module *module,
                         enum back_end back_end)
{
    struct flow flow = {
        .module = module,
        .back_end = back_end,
        .order = ARENA_NEW(arena, uint32_t, module->block_count),
        .order_count = ARENA_NEW(arena, uint32_t, module->function_count),
        .blocks = ARENA_NEW(arena, struct flow_block, module->block_count),
        .values = ARENA_NEW(arena, struct known, module->instruction_count),
        .needed = ARENA_NEW(arena, enum likelihood, module->instruction_count),
        .stretches = ARENA_NEW(arena, uint32_t, module->instruction_count),
    };
    uint8_t *visits = ARENA_NEW(arena, uint8_t, module->block_count);
    uint32_t *stack = ARENA_NEW(arena, uint32_t, module->block_count);
    uint32_t stretch = 0;
    for (uint32_t i = 0; i < module->function_count; i++) {
        order_blocks(&flow, i, visits, stack);
        predict_function(&flow, i, &stretch);
    }
    return flow;
}
