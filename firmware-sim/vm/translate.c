// Turns instructions into the ops of the fast path.
#include "common/bytes.h"
#include "firmware-sim/vm/fast.h"
#include "firmware-sim/vm/jump.h"
#include "firmware-sim/vm/ops.h"

struct site {
    struct instruction instruction;
    const struct code *code;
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
    WRITES(ADD),  WRITES(ADDI), WRITES(SUB),  WRITES(SUBI), WRITES(MUL),  WRITES(MULI), WRITES(DIV),
    WRITES(DIVI), WRITES(MOD),  WRITES(MODI), WRITES(AND),  WRITES(ANDI), WRITES(OR),   WRITES(ORI),
    WRITES(XOR),  WRITES(XORI), WRITES(SLL),  WRITES(SLLI), WRITES(SRL),  WRITES(SRLI), WRITES(EQ),
    WRITES(GT),   WRITES(LT),   WRITES(NOT),  WRITES(MOVE), WRITES(MOVI), WRITES(LB),   WRITES(LQW),
    WRITES(LHW),  WRITES(LW),   WRITES(MEQ),  READS(SB),    READS(SQW),   READS(SHW),   READS(SW),
    READS(MCP),   READS(MCPI),  READS(MCL),   READS(MCLI),  READS(ALOC),  READS(CFEI),  READS(CFSI),
    READS(NOOP),  READS(FLAG),
#undef WRITES
#undef READS
};

// Points the op at the instruction that many further on. False if that is outside the code.
static bool aim(struct fast_op *op, const struct site *site, int64_t instructions)
{
    if (site->index + (uint64_t)instructions >= site->code->length)
        return false;
    op->displacement = (int32_t)(instructions * (int64_t)sizeof(*op));
    return true;
}

static enum fast_kind translate_jal(struct fast_op *op, const struct site *site)
{
    struct instruction jal = site->instruction;
    if (jal.a != REG_ZERO && (jal.a < REG_FIRST_WRITABLE || jal.a == jal.b))
        return FAST_LEAVE;
    if (jal.b != REG_PC) {
        op->imm = jal.imm * INSTRUCTION_SIZE;
        return FAST_JAL;
    }
    if (!aim(op, site, jal.imm))
        return FAST_LEAVE;
    return jal.a == REG_ZERO ? FAST_GOTO : FAST_LINK;
}

static enum fast_kind translate_jump(struct fast_op *op, const struct site *site)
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

static enum fast_kind translate_plain(struct fast_op *op, struct instruction instruction)
{
    uint8_t opcode = instruction.opcode;
    if (opcode >= OP_PSHL && opcode <= OP_POPH) {
        op->a = (uint8_t)first_of_bank(opcode);
        op->b = (uint8_t)pushed_size(instruction.imm);
        return opcode <= OP_PSHH ? FAST_PUSH : FAST_POP;
    }
    if (plain_ops[opcode].first == UNSUPPORTED ||
        (plain_ops[opcode].first == WRITTEN && instruction.a < REG_FIRST_WRITABLE))
        return FAST_LEAVE;
    if ((opcode >= OP_LB && opcode <= OP_SW) || (opcode >= OP_LQW && opcode <= OP_SHW))
        op->imm *= access_size(opcode);
    static const uint8_t word_copies[] = {FAST_MCPI, FAST_COPY_WORD, FAST_COPY_PAIR,
                                          FAST_COPY_TRIPLE, FAST_COPY_QUAD};
    if (opcode == OP_MCPI && op->imm % 8 == 0 && op->imm / 8 < G_N_ELEMENTS(word_copies))
        return word_copies[op->imm / 8];
    return plain_ops[opcode].kind;
}

// Returns the op's entry for `kinds`.
static uint8_t translate_one(struct fast_op *op, const struct site *site)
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
    enum fast_kind kind = translate_plain(op, instruction);
    return kind != FAST_LEAVE && instruction_mentions(instruction, REG_PC) ? kind | FAST_READS_PC
                                                                           : kind;
}

static bool ends_stretch(uint8_t kind)
{
    return kind == FAST_GOTO || kind == FAST_LINK || kind == FAST_JAL || kind == FAST_JMP;
}

static uint8_t active_kind(const struct code *code, size_t index)
{
    return code->traps && code->traps[index] ? FAST_LEAVE : code->kinds[index];
}

static void choose_handler(struct code *code, size_t index)
{
    unsigned kind = active_kind(code, index);
    unsigned next = active_kind(code, index + 1);
    if (kind & FAST_READS_PC)
        kind = HANDLER_WITH_PC;
    else if (kind < FAST_PAIR_BEGINNINGS && next < FAST_PAIR_ENDINGS)
        kind = HANDLER_FIRST_PAIR + kind * FAST_PAIR_ENDINGS + next;
    code->ops[index].handler = (uint16_t)kind;
}

void fast_translate(const struct vm *vm, struct code *code)
{
    code->ops = g_new(struct fast_op, code->length + 1);
    code->kinds = g_malloc(code->length + 1);
    code->ops[code->length] = (struct fast_op){.handler = FAST_LEAVE};
    code->kinds[code->length] = FAST_LEAVE;

    struct site site = {.code = code, .profiling = vm->profile != NULL};
    for (site.index = code->length; site.index-- > 0;) {
        struct fast_op *op = &code->ops[site.index];
        uint32_t word = load_be32(code->public.bytes + site.index * INSTRUCTION_SIZE);
        uint8_t kind = FAST_LEAVE;
        if (vm_decode(vm, word, &site.instruction))
            kind = translate_one(op, &site);
        if (kind != FAST_LEAVE) {
            uint64_t rest = ends_stretch(kind) ? 0 : op[1].cost;
            uint64_t price = vm_fixed_price(vm, site.instruction);
            op->cost = rest + (price << COST_GAS_SHIFT) + 1;
            if (saturating_add(price, rest >> COST_GAS_SHIFT) >= COST_LIMIT)
                kind = FAST_LEAVE;
        }
        if (kind == FAST_LEAVE)
            *op = (struct fast_op){0};
        code->kinds[site.index] = kind;
        choose_handler(code, site.index);
    }
}

void fast_forget(struct code *code)
{
    g_clear_pointer(&code->ops, g_free);
    g_clear_pointer(&code->kinds, g_free);
}

void fast_trap_changed(struct code *code, size_t index)
{
    choose_handler(code, index);
    if (index > 0)
        choose_handler(code, index - 1);
}
