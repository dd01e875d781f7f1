#include "host/model/frame.h"

#include <string.h>

#include "common/bytes.h"
#include "common/opcode.h"
#include "common/search.h"
#include "host/model/cache.h"
#include "host/model/code.h"
#include "host/model/tree.h"

enum { FIRST_LOW_REGISTER = 16, FIRST_HIGH_REGISTER = 40 };

struct function_code {
    const struct model *model;
    uint32_t low;
    uint32_t count;
};

static uint32_t word_at(const struct function_code *code, uint32_t index)
{
    return load_be32(code->model->bytecode + code->low + index * INSTRUCTION_SIZE);
}

// The prelude's offsets are no instructions; they count as doing nothing.
static struct instruction decode(uint32_t word)
{
    struct instruction instruction;
    return instruction_decode(word, &instruction) ? instruction
                                                  : (struct instruction){.opcode = OP_NOOP};
}

bool frame_instruction_writes(uint32_t word, unsigned number)
{
    static const uint8_t write_first[] = {
        OP_ADD,  OP_AND,  OP_DIV,  OP_EQ,   OP_EXP,  OP_GT,   OP_LT,   OP_MLOG, OP_MROO, OP_MOD,
        OP_MOVE, OP_MUL,  OP_NOT,  OP_OR,   OP_SLL,  OP_SRL,  OP_SUB,  OP_XOR,  OP_MLDV, OP_NIOP,
        OP_MEQ,  OP_BHEI, OP_CSIZ, OP_SRW,  OP_TIME, OP_BAL,  OP_ADDI, OP_ANDI, OP_DIVI, OP_EXPI,
        OP_MODI, OP_MULI, OP_ORI,  OP_SLLI, OP_SRLI, OP_SUBI, OP_XORI, OP_LB,   OP_LW,   OP_GTF,
        OP_LQW,  OP_LHW,  OP_GM,   OP_MOVI, OP_JAL,  OP_WDCM, OP_WQCM, OP_BSIZ, OP_EPAR, OP_SPLD,
    };
    static const uint8_t write_second[] = {OP_SCWQ, OP_SRW, OP_SRWQ, OP_SWW, OP_SWWQ};
    struct instruction it = decode(word);
    return (it.a == number && memchr(write_first, it.opcode, sizeof write_first)) ||
           (it.b == number && memchr(write_second, it.opcode, sizeof write_second));
}

static bool is_move(struct instruction instruction, unsigned to, unsigned from)
{
    return instruction.opcode == OP_MOVE && instruction.a == to && instruction.b == from;
}

static bool is_entry(const struct function_code *code)
{
    uint8_t first = decode(word_at(code, 0)).opcode;
    if (first == OP_PSHL || first == OP_PSHH)
        return false;
    for (uint32_t i = code->count; i-- > 0;) {
        if (instruction_is_return(code->model->conventions, decode(word_at(code, i))))
            return false;
    }
    return true;
}

static uint64_t registers_of(struct instruction push_or_pop)
{
    bool low = push_or_pop.opcode == OP_PSHL || push_or_pop.opcode == OP_POPL;
    return (uint64_t)push_or_pop.imm << (low ? FIRST_LOW_REGISTER : FIRST_HIGH_REGISTER);
}

// The rule after the instruction. Once the locals' register is set it is the base, because an
// `asm` block may move $sp by any amount.
static struct frame_rule advance(const struct register_roles *roles, struct frame_rule rule,
                                 struct instruction instruction)
{
    uint8_t opcode = instruction.opcode;
    if (opcode == OP_PSHL || opcode == OP_PSHH || opcode == OP_POPL || opcode == OP_POPH) {
        bool pushes = opcode == OP_PSHL || opcode == OP_PSHH;
        uint64_t registers = registers_of(instruction);
        rule.saved = pushes ? rule.saved | registers : rule.saved & ~registers;
        rule.stack_size = WORD_SIZE * (uint32_t)__builtin_popcountll(rule.saved);
        rule.base_register = REG_SP;
        rule.has_locals = false;
    } else if (is_move(instruction, roles->locals, REG_SP)) {
        rule.base_register = roles->locals;
        rule.has_locals = true;
    } else if (opcode == OP_CFEI && !rule.has_locals) {
        rule.stack_size += instruction.imm;
    } else if (opcode == OP_CFSI && !rule.has_locals) {
        rule.stack_size -= MIN(instruction.imm, rule.stack_size);
    } else if (is_move(instruction, instruction.a, roles->return_address) &&
               rule.return_register == roles->return_address) {
        rule.return_register = instruction.a;
    } else if (is_move(instruction, roles->return_address, rule.return_register)) {
        rule.return_register = roles->return_address;
    }
    return rule;
}

// A function has one prologue, at its start, and one epilogue, so the order of addresses serves.
static void trace_stack(const struct function_code *code, struct frame_rule *rules)
{
    const struct register_roles *roles = code->model->conventions->registers;
    struct frame_rule rule = {
        .base_register = REG_SP,
        .return_register = roles->return_address,
        .returns = is_entry(code) ? FRAME_OUTERMOST : FRAME_RETURNS,
    };
    for (uint32_t i = 0; i < code->count; i++) {
        rules[i] = rule;
        rule = advance(roles, rule, decode(word_at(code, i)));
    }
}

static void lose_return(const struct function_code *code, struct frame_rule *rules, uint64_t index,
                        GArray *pending)
{
    if (index < code->count && rules[index].returns == FRAME_RETURNS) {
        rules[index].returns = FRAME_RETURN_LOST;
        g_array_append_val(pending, index);
    }
}

static void lose_return_after(const struct function_code *code, struct frame_rule *rules,
                              uint32_t index, GArray *pending)
{
    struct instruction instruction = decode(word_at(code, index));
    uint8_t opcode = instruction.opcode;
    bool is_call = model_is_call(code->model, code->low + index * INSTRUCTION_SIZE);
    bool jumps = opcode_is_jump(opcode) && !is_call;
    bool ends = opcode == OP_RET || opcode == OP_RETD || opcode == OP_RVRT;
    uint64_t target = 0;
    if (jumps && model_jump_target(code->model, code->low + index * INSTRUCTION_SIZE, &target))
        lose_return(code, rules, (target - code->low) / INSTRUCTION_SIZE, pending);
    if (!ends && (!jumps || opcode_is_conditional_jump(opcode)))
        lose_return(code, rules, index + 1, pending);
}

// On a path that only leads to a revert, the return address is dead, and its register is free.
static void trace_lost_returns(const struct function_code *code, struct frame_rule *rules)
{
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(uint64_t));
    for (uint32_t i = 0; i + 1 < code->count; i++) {
        if (rules[i].return_register == rules[i + 1].return_register &&
            frame_instruction_writes(word_at(code, i), rules[i].return_register))
            lose_return(code, rules, i + 1, pending);
    }
    for (guint i = 0; i < pending->len; i++)
        lose_return_after(code, rules, (uint32_t)g_array_index(pending, uint64_t, i), pending);
}

static void add_function(GArray *ranges, const struct model *model, const struct model_scope *scope)
{
    struct function_code code = {model, scope->low, (scope->high - scope->low) / INSTRUCTION_SIZE};
    g_autofree struct frame_rule *rules = g_new(struct frame_rule, code.count + 1);
    trace_stack(&code, rules);
    trace_lost_returns(&code, rules);
    for (uint32_t i = 0, first = 0; i < code.count; i++) {
        if (i + 1 < code.count && memcmp(&rules[i], &rules[i + 1], sizeof *rules) == 0)
            continue;
        struct frame_range range = {code.low + first * INSTRUCTION_SIZE,
                                    code.low + (i + 1) * INSTRUCTION_SIZE, rules[i]};
        g_array_append_val(ranges, range);
        first = i + 1;
    }
}

void frame_table_set(struct model *model, struct frame_table table)
{
    model->cache->frames = table;
}

struct frame_table frame_table_of(const struct model *model)
{
    LOCK_CACHE(model);
    struct frame_table *table = &model->cache->frames;
    if (table->ranges || !model->bytecode)
        return *table;
    const struct model_tree *tree = model_tree(model);
    GArray *ranges = g_array_sized_new(false, false, sizeof(struct frame_range), 1);
    uint32_t end = 0;
    for (uint32_t root = tree->first_root; root != MODEL_NONE;
         root = tree->nodes[root].next_sibling) {
        const struct model_scope *scope = &model->scopes[root];
        if (scope->low >= end && scope->low < scope->high) {
            add_function(ranges, model, scope);
            end = scope->high;
        }
    }
    table->count = ranges->len;
    table->ranges = arena_adopt_array(model->arena, ranges);
    return *table;
}

const struct frame_range *frame_range_at(const struct model *model, uint64_t address)
{
    struct frame_table table = frame_table_of(model);
    uint32_t after = FIRST_ABOVE(table.ranges, table.count, low, (uint32_t)address);
    return after > 0 && address < table.ranges[after - 1].high ? &table.ranges[after - 1] : NULL;
}

bool frame_rule_at(const struct model *model, uint64_t address, bool in_call,
                   struct frame_rule *rule_ret)
{
    const struct frame_range *range = frame_range_at(model, address);
    const struct model_row *row = model_row_at(model, address);
    if (!range || !row || row->scope == MODEL_NONE)
        return false;
    *rule_ret = range->rule;
    bool overwritten =
        in_call && rule_ret->return_register == model->conventions->registers->return_address;
    if (overwritten && rule_ret->returns == FRAME_RETURNS)
        rule_ret->returns = FRAME_RETURN_LOST;
    return true;
}
