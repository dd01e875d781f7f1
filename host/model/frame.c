#include "host/model/frame.h"

#include <string.h>

#include "common/bytes.h"
#include "common/opcode.h"
#include "host/model/cache.h"
#include "host/model/code.h"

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

static bool is_return(struct instruction instruction)
{
    return instruction.opcode == OP_JAL && instruction.a == REG_ZERO &&
           instruction.b == FORC_RETURN_ADDRESS;
}

static bool is_entry(const struct function_code *code)
{
    uint8_t first = decode(word_at(code, 0)).opcode;
    if (first == OP_PSHL || first == OP_PSHH)
        return false;
    for (uint32_t i = code->count; i-- > 0;) {
        if (is_return(decode(word_at(code, i))))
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
static struct frame_rule advance(struct frame_rule rule, struct instruction instruction)
{
    uint8_t opcode = instruction.opcode;
    if (opcode == OP_PSHL || opcode == OP_PSHH || opcode == OP_POPL || opcode == OP_POPH) {
        bool pushes = opcode == OP_PSHL || opcode == OP_PSHH;
        uint64_t registers = registers_of(instruction);
        rule.saved = pushes ? rule.saved | registers : rule.saved & ~registers;
        rule.stack_size = WORD_SIZE * (uint32_t)__builtin_popcountll(rule.saved);
        rule.base_register = REG_SP;
        rule.has_locals = false;
    } else if (is_move(instruction, FORC_LOCALS, REG_SP)) {
        rule.base_register = FORC_LOCALS;
        rule.has_locals = true;
    } else if (opcode == OP_CFEI && !rule.has_locals) {
        rule.stack_size += instruction.imm;
    } else if (opcode == OP_CFSI && !rule.has_locals) {
        rule.stack_size -= MIN(instruction.imm, rule.stack_size);
    } else if (is_move(instruction, instruction.a, FORC_RETURN_ADDRESS) &&
               rule.return_register == FORC_RETURN_ADDRESS) {
        rule.return_register = instruction.a;
    } else if (is_move(instruction, FORC_RETURN_ADDRESS, rule.return_register)) {
        rule.return_register = FORC_RETURN_ADDRESS;
    }
    return rule;
}

// A function has one prologue, at its start, and one epilogue, so the order of addresses serves.
static void trace_stack(const struct function_code *code, struct frame_rule *rules)
{
    struct frame_rule rule = {
        .base_register = REG_SP,
        .return_register = FORC_RETURN_ADDRESS,
        .returns = is_entry(code) ? FRAME_OUTERMOST : FRAME_RETURNS,
    };
    for (uint32_t i = 0; i < code->count; i++) {
        rules[i] = rule;
        rule = advance(rule, decode(word_at(code, i)));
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
    bool is_call = opcode == OP_JAL && instruction.a != REG_ZERO;
    bool jumps = opcode_is_jump(opcode) && !is_call;
    bool ends = opcode == OP_RET || opcode == OP_RETD || opcode == OP_RVRT;
    uint64_t target = 0;
    if (jumps &&
        instruction_jump_target(instruction, code->low + index * INSTRUCTION_SIZE, &target))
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

const struct frame_rule *frame_rules_of(const struct model *model, uint32_t root)
{
    struct model_cache *cache = model->cache;
    LOCK_CACHE(model);
    if (!cache->frame_rules)
        cache->frame_rules = ARENA_NEW(model->arena, const struct frame_rule *, model->scope_count);
    if (!cache->frame_rules[root]) {
        const struct model_scope *scope = &model->scopes[root];
        struct function_code code = {model, scope->low,
                                     (scope->high - scope->low) / INSTRUCTION_SIZE};
        struct frame_rule *rules = ARENA_NEW(model->arena, struct frame_rule, code.count);
        if (code.count && model->bytecode) {
            trace_stack(&code, rules);
            trace_lost_returns(&code, rules);
        }
        cache->frame_rules[root] = rules;
    }
    return cache->frame_rules[root];
}

bool frame_rule_at(const struct model *model, uint64_t address, bool in_call,
                   struct frame_rule *rule_ret)
{
    const struct model_row *row = model_row_at(model, address);
    uint32_t root = row ? model_root_of(model, row->scope) : MODEL_NONE;
    if (root == MODEL_NONE || address < model->scopes[root].low ||
        address >= model->scopes[root].high)
        return false;
    *rule_ret = frame_rules_of(model, root)[(address - model->scopes[root].low) / INSTRUCTION_SIZE];
    bool overwritten = in_call && rule_ret->return_register == FORC_RETURN_ADDRESS;
    if (overwritten && rule_ret->returns == FRAME_RETURNS)
        rule_ret->returns = FRAME_RETURN_LOST;
    return true;
}
