// Turns instructions into the ops of the fast path.
#include "common/bytes.h"
#include "firmware-sim/vm/fast.h"
#include "firmware-sim/vm/jump.h"
#include "firmware-sim/vm/ops.h"

struct translated_instruction {
    const struct vm *vm;
    struct instruction instruction;
    const struct translated_code *code;
    size_t index;
    bool profiling;
};

// What the first operand is to an op that takes its instruction as it stands.
enum first_operand { UNSUPPORTED, WRITTEN, READ };

static const struct {
    uint8_t kind, first;
} plain_ops[256] = {
#define WRITES(name) [OP_##name] = {FAST_##name, WRITTEN}
#define READS(name) [OP_##name] = {FAST_##name, READ}
#define SETS(name) [OP_##name] = {FAST_SET, WRITTEN}
    SETS(MOVE),   SETS(MOVI),  SETS(ADDI),   WRITES(ADD),  WRITES(SUB),  WRITES(SUBI), WRITES(MUL),
    WRITES(MULI), WRITES(DIV), WRITES(DIVI), WRITES(MOD),  WRITES(MODI), WRITES(AND),  WRITES(ANDI),
    WRITES(OR),   WRITES(ORI), WRITES(XOR),  WRITES(XORI), WRITES(SLL),  WRITES(SLLI), WRITES(SRL),
    WRITES(SRLI), WRITES(EQ),  WRITES(GT),   WRITES(LT),   WRITES(NOT),  WRITES(LB),   WRITES(LQW),
    WRITES(LHW),  WRITES(LW),  WRITES(MEQ),  READS(SB),    READS(SQW),   READS(SHW),   READS(SW),
    READS(MCL),   READS(MCLI), READS(ALOC),  READS(CFEI),  READS(CFSI),  READS(NOOP),  READS(FLAG),
#undef SETS
#undef WRITES
#undef READS
};

// Points the op at the instruction that many further on. False if that is outside the code.
static bool aim(struct fast_op *op, const struct translated_instruction *site, int64_t instructions)
{
    if (site->index + (uint64_t)instructions >= site->code->length)
        return false;
    op->displacement = (int32_t)(instructions * (int64_t)sizeof(*op));
    return true;
}

static enum fast_kind translate_jal(struct fast_op *op, const struct translated_instruction *site)
{
    struct instruction jal = site->instruction;
    if (jal.a != REG_ZERO &&
        (jal.a < REG_FIRST_WRITABLE || jal.a == jal.b || jal.a == FRAME_REGISTER))
        return FAST_LEAVE;
    if (jal.b != REG_PC) {
        op->imm = jal.imm * INSTRUCTION_SIZE;
        return FAST_JAL;
    }
    if (!aim(op, site, jal.imm))
        return FAST_LEAVE;
    return jal.a == REG_ZERO ? FAST_GOTO : FAST_LINK;
}

static enum fast_kind translate_jump(struct fast_op *op, const struct translated_instruction *site)
{
    struct instruction jump = site->instruction;
    bool conditional = opcode_is_conditional_jump(jump.opcode);
    if (site->profiling && (jump.opcode == OP_JAL || jump.opcode == OP_JMP ||
                            jump_ends_call(&site->code->public, site->index)))
        return FAST_LEAVE;
    if (jump.opcode == OP_JAL)
        return translate_jal(op, site);
    if (instruction_mentions(jump, REG_PC))
        return FAST_LEAVE;
    if (jump.opcode == OP_JMP)
        return FAST_JMP;

    struct jump_form form = jump_form(jump);
    op->a = form.left;
    op->b = form.right;
    if (form.distance != REG_ZERO)
        return FAST_LEAVE;
    if (form.origin == JUMP_FROM_START)
        return site->profiling ? FAST_LEAVE : FAST_BRANCH_FROM_START;
    int64_t distance = (int64_t)jump.imm + 1;
    if (!aim(op, site, form.origin == JUMP_FORWARD ? distance : -distance))
        return FAST_LEAVE;
    if (site->profiling)
        return FAST_LAST_BRANCH;
    return conditional ? FAST_BRANCH : FAST_GOTO;
}

static enum fast_kind translate_stack_move(struct fast_op *op, struct instruction instruction)
{
    bool pushes = instruction.opcode <= OP_PSHH;
    uint32_t mask = instruction.imm;
    unsigned bank = first_of_bank(instruction.opcode), last = g_bit_storage(mask) - 1;
    uint32_t others = mask & ~(1U << last), lowest = others & -others;
    op->a = (uint8_t)bank;
    op->b = (uint8_t)pushed_size(mask);
    if (mask == 0 || ((others + lowest) & others) != 0)
        return pushes ? FAST_PUSH_ANY : FAST_POP_ANY;
    op->a += (uint8_t)__builtin_ctz(mask);
    op->c = (uint8_t)(bank + last);
    if (others == 0)
        return pushes ? FAST_PUSH_ONE : FAST_POP_ONE;
    return pushes ? FAST_PUSH : FAST_POP;
}

static uint32_t word_at(const struct translated_code *code, size_t index)
{
    return load_be32(code->public.bytes + index * INSTRUCTION_SIZE);
}

// Older compilers have no MCPI, but a MOVI of the size before each MCP. 0 if this one has none, or
// if that size costs gas.
static uint32_t expected_size(const struct translated_instruction *site)
{
    struct instruction before;
    bool is_told = site->index > 0 &&
                   instruction_decode(word_at(site->code, site->index - 1), &before) &&
                   before.opcode == OP_MOVI && before.a == site->instruction.c;
    return is_told && gas_for_units(&site->vm->chain.gas[GAS_MCP], before.imm) == 0 ? before.imm
                                                                                    : 0;
}

static enum fast_kind translate_copy(const struct translated_instruction *site)
{
    static const uint8_t by_words[] = {
        [1] = FAST_COPY_1, FAST_COPY_2, FAST_COPY_3,      FAST_COPY_4,
        FAST_COPY_5,       FAST_COPY_6, [9] = FAST_COPY_9};
    bool is_immediate = site->instruction.opcode == OP_MCPI;
    uint32_t size = is_immediate ? site->instruction.imm : expected_size(site);
    if (size % 8 || size / 8 >= G_N_ELEMENTS(by_words) || !by_words[size / 8])
        return is_immediate ? FAST_MCPI : FAST_MCP;
    return by_words[size / 8];
}

static enum fast_kind translate_plain(struct fast_op *op, const struct translated_instruction *site)
{
    struct instruction instruction = site->instruction;
    uint8_t opcode = instruction.opcode;
    if (opcode >= OP_PSHL && opcode <= OP_POPH)
        return translate_stack_move(op, instruction);
    if (opcode == OP_MCP || opcode == OP_MCPI)
        return translate_copy(site);
    if (plain_ops[opcode].first == UNSUPPORTED ||
        (plain_ops[opcode].first == WRITTEN && instruction.a < REG_FIRST_WRITABLE))
        return FAST_LEAVE;
    if ((opcode >= OP_LB && opcode <= OP_SW) || (opcode >= OP_LQW && opcode <= OP_SHW))
        op->imm *= access_size(opcode);
    if (plain_ops[opcode].first == WRITTEN && op->a == FRAME_REGISTER)
        return plain_ops[opcode].kind == FAST_SET ? FAST_FRAME : FAST_LEAVE;
    if (opcode == OP_DIVI && op->imm > 0 && (op->imm & (op->imm - 1)) == 0) {
        op->imm = (uint32_t)__builtin_ctz(op->imm);
        return FAST_SRLI;
    }
    if (opcode == OP_LW && op->b == FRAME_REGISTER)
        return FAST_LOAD;
    return opcode == OP_SW && op->a == FRAME_REGISTER ? FAST_STORE : plain_ops[opcode].kind;
}

// Returns the op's entry for `kinds`.
static uint8_t translate_one(struct fast_op *op, const struct translated_instruction *site)
{
    struct instruction instruction = site->instruction;
    if (instruction_reads_gas(instruction))
        return FAST_LEAVE;
    *op = (struct fast_op){.a = instruction.a, .b = instruction.b, .imm = instruction.imm};
    if (!opcode_info(instruction.opcode)->has_immediate) {
        op->c = instruction.c;
        op->d = instruction.d;
    }
    if (opcode_is_jump(instruction.opcode))
        return translate_jump(op, site);
    enum fast_kind kind = translate_plain(op, site);
    if (kind == FAST_SUB && instruction.b == REG_PC && instruction.c == REG_IS)
        return FAST_OFFSET;
    if (kind == FAST_LEAVE || !instruction_mentions(instruction, REG_PC))
        return kind;
    return (instruction.opcode == OP_MCP ? FAST_MCP : kind) | FAST_READS_PC;
}

static bool ends_stretch(uint8_t kind)
{
    return kind == FAST_GOTO || kind == FAST_LINK || kind == FAST_JAL || kind == FAST_JMP;
}

// Leaves each op with its own cost, and returns the index after the last.
static size_t translate_forward(const struct vm *vm, const struct translated_code *code,
                                size_t index)
{
    struct translated_instruction site = {
        .vm = vm, .code = code, .index = index, .profiling = vm->profile != NULL};
    for (bool goes_on = true; goes_on && code->kinds[site.index] == FAST_UNTRANSLATED;
         site.index++) {
        struct fast_op *op = &code->ops[site.index];
        uint8_t kind = FAST_LEAVE;
        if (vm_decode(vm, word_at(code, site.index), &site.instruction))
            kind = translate_one(op, &site);
        if (kind != FAST_LEAVE)
            op->cost =
                (MIN(vm_fixed_price(vm, site.instruction), COST_LIMIT) << COST_GAS_SHIFT) + 1;
        code->kinds[site.index] = kind;
        goes_on = kind != FAST_LEAVE && !ends_stretch(kind);
    }
    return site.index;
}

void fast_translate(const struct vm *vm, const struct translated_code *code, size_t index)
{
    for (size_t i = translate_forward(vm, code, index); i-- > index;) {
        struct fast_op *op = &code->ops[i];
        if (!ends_stretch(code->kinds[i]))
            op->cost += op[1].cost;
        if (code->kinds[i] == FAST_LEAVE || op->cost >> COST_GAS_SHIFT >= COST_LIMIT) {
            code->kinds[i] = FAST_LEAVE;
            *op = (struct fast_op){0};
        }
    }
}

void fast_prepare(struct translated_code *code)
{
    code->ops = g_new0(struct fast_op, code->length + 1);
    code->kinds = g_malloc0(code->length + 1);
    code->kinds[code->length] = FAST_LEAVE;
}

void fast_forget(struct translated_code *code)
{
    g_clear_pointer(&code->ops, g_free);
    g_clear_pointer(&code->kinds, g_free);
}
