// Decodes one instruction, charges its price and calls its handler.
#include "firmware-sim/vm/ops.h"

// What the price depends on.
enum size_operand {
    BY_A, // these four index `struct operands`
    BY_B,
    BY_C,
    BY_D,
    BY_MESSAGE, // the last operand, where 0 means 32
    BY_CODE,    // the size of stored code, for which the handler charges
    FLAT,
};
enum permission { ANYWHERE, NOT_IN_PREDICATE, ONCE_NOT_IN_PREDICATE };

struct opcode_rule {
    op_handler *handler;
    enum gas_item price;
    enum size_operand size;
    enum permission permission;
};

static const struct opcode_rule rules[256] = {
    [OP_ADD] = {op_alu, GAS_ADD, FLAT, ANYWHERE},
    [OP_ADDI] = {op_alu, GAS_ADDI, FLAT, ANYWHERE},
    [OP_AND] = {op_alu, GAS_AND, FLAT, ANYWHERE},
    [OP_ANDI] = {op_alu, GAS_ANDI, FLAT, ANYWHERE},
    [OP_DIV] = {op_alu, GAS_DIV, FLAT, ANYWHERE},
    [OP_DIVI] = {op_alu, GAS_DIVI, FLAT, ANYWHERE},
    [OP_EQ] = {op_alu, GAS_EQ, FLAT, ANYWHERE},
    [OP_EXP] = {op_alu, GAS_EXP, FLAT, ANYWHERE},
    [OP_EXPI] = {op_alu, GAS_EXPI, FLAT, ANYWHERE},
    [OP_GT] = {op_alu, GAS_GT, FLAT, ANYWHERE},
    [OP_LT] = {op_alu, GAS_LT, FLAT, ANYWHERE},
    [OP_MLOG] = {op_alu, GAS_MLOG, FLAT, ANYWHERE},
    [OP_MOD] = {op_alu, GAS_MOD, FLAT, ANYWHERE},
    [OP_MODI] = {op_alu, GAS_MODI, FLAT, ANYWHERE},
    [OP_MOVE] = {op_alu, GAS_MOVE, FLAT, ANYWHERE},
    [OP_MOVI] = {op_alu, GAS_MOVI, FLAT, ANYWHERE},
    [OP_MROO] = {op_alu, GAS_MROO, FLAT, ANYWHERE},
    [OP_MUL] = {op_alu, GAS_MUL, FLAT, ANYWHERE},
    [OP_MULI] = {op_alu, GAS_MULI, FLAT, ANYWHERE},
    [OP_NOT] = {op_alu, GAS_NOT, FLAT, ANYWHERE},
    [OP_OR] = {op_alu, GAS_OR, FLAT, ANYWHERE},
    [OP_ORI] = {op_alu, GAS_ORI, FLAT, ANYWHERE},
    [OP_SLL] = {op_alu, GAS_SLL, FLAT, ANYWHERE},
    [OP_SLLI] = {op_alu, GAS_SLLI, FLAT, ANYWHERE},
    [OP_SRL] = {op_alu, GAS_SRL, FLAT, ANYWHERE},
    [OP_SRLI] = {op_alu, GAS_SRLI, FLAT, ANYWHERE},
    [OP_SUB] = {op_alu, GAS_SUB, FLAT, ANYWHERE},
    [OP_SUBI] = {op_alu, GAS_SUBI, FLAT, ANYWHERE},
    [OP_XOR] = {op_alu, GAS_XOR, FLAT, ANYWHERE},
    [OP_XORI] = {op_alu, GAS_XORI, FLAT, ANYWHERE},
    [OP_MLDV] = {op_mldv, GAS_MLDV, FLAT, ANYWHERE},
    [OP_NIOP] = {op_niop, GAS_NIOP, FLAT, ANYWHERE},
    [OP_NOOP] = {op_noop, GAS_NOOP, FLAT, ANYWHERE},
    [OP_FLAG] = {op_flag, GAS_FLAG, FLAT, ANYWHERE},

    [OP_WDCM] = {op_wide_compare, GAS_WDCM, FLAT, ANYWHERE},
    [OP_WQCM] = {op_wide_compare, GAS_WQCM, FLAT, ANYWHERE},
    [OP_WDOP] = {op_wide_misc, GAS_WDOP, FLAT, ANYWHERE},
    [OP_WQOP] = {op_wide_misc, GAS_WQOP, FLAT, ANYWHERE},
    [OP_WDML] = {op_wide_multiply, GAS_WDML, FLAT, ANYWHERE},
    [OP_WQML] = {op_wide_multiply, GAS_WQML, FLAT, ANYWHERE},
    [OP_WDDV] = {op_wide_divide, GAS_WDDV, FLAT, ANYWHERE},
    [OP_WQDV] = {op_wide_divide, GAS_WQDV, FLAT, ANYWHERE},
    [OP_WDMD] = {op_wide_ternary, GAS_WDMD, FLAT, ANYWHERE},
    [OP_WQMD] = {op_wide_ternary, GAS_WQMD, FLAT, ANYWHERE},
    [OP_WDAM] = {op_wide_ternary, GAS_WDAM, FLAT, ANYWHERE},
    [OP_WQAM] = {op_wide_ternary, GAS_WQAM, FLAT, ANYWHERE},
    [OP_WDMM] = {op_wide_ternary, GAS_WDMM, FLAT, ANYWHERE},
    [OP_WQMM] = {op_wide_ternary, GAS_WQMM, FLAT, ANYWHERE},

    [OP_JI] = {op_jump, GAS_JI, FLAT, ANYWHERE},
    [OP_JMP] = {op_jump, GAS_JMP, FLAT, ANYWHERE},
    [OP_JNE] = {op_jump, GAS_JNE, FLAT, ANYWHERE},
    [OP_JNEI] = {op_jump, GAS_JNEI, FLAT, ANYWHERE},
    [OP_JNZI] = {op_jump, GAS_JNZI, FLAT, ANYWHERE},
    [OP_JMPF] = {op_jump, GAS_JMPF, FLAT, ANYWHERE},
    [OP_JMPB] = {op_jump, GAS_JMPB, FLAT, ANYWHERE},
    [OP_JNZF] = {op_jump, GAS_JNZF, FLAT, ANYWHERE},
    [OP_JNZB] = {op_jump, GAS_JNZB, FLAT, ANYWHERE},
    [OP_JNEF] = {op_jump, GAS_JNEF, FLAT, ANYWHERE},
    [OP_JNEB] = {op_jump, GAS_JNEB, FLAT, ANYWHERE},
    [OP_JAL] = {op_jal, GAS_JMP, FLAT, ANYWHERE},

    [OP_LB] = {op_load, GAS_LB, FLAT, ANYWHERE},
    [OP_LW] = {op_load, GAS_LW, FLAT, ANYWHERE},
    [OP_LQW] = {op_load, GAS_LW, FLAT, ANYWHERE},
    [OP_LHW] = {op_load, GAS_LW, FLAT, ANYWHERE},
    [OP_SB] = {op_store, GAS_SB, FLAT, ANYWHERE},
    [OP_SW] = {op_store, GAS_SW, FLAT, ANYWHERE},
    [OP_SQW] = {op_store, GAS_SW, FLAT, ANYWHERE},
    [OP_SHW] = {op_store, GAS_SW, FLAT, ANYWHERE},
    [OP_MCL] = {op_clear, GAS_MCL, BY_B, ANYWHERE},
    [OP_MCLI] = {op_clear, GAS_MCLI, BY_B, ANYWHERE},
    [OP_MCP] = {op_copy, GAS_MCP, BY_C, ANYWHERE},
    [OP_MCPI] = {op_copy, GAS_MCPI, BY_C, ANYWHERE},
    [OP_MEQ] = {op_meq, GAS_MEQ, BY_D, ANYWHERE},
    [OP_ALOC] = {op_aloc, GAS_ALOC, BY_A, ANYWHERE},
    [OP_CFE] = {op_cfe, GAS_CFE, BY_A, ANYWHERE},
    [OP_CFEI] = {op_cfe, GAS_CFEI, BY_A, ANYWHERE},
    [OP_CFS] = {op_cfs, GAS_CFSI, FLAT, ANYWHERE},
    [OP_CFSI] = {op_cfs, GAS_CFSI, FLAT, ANYWHERE},
    [OP_PSHL] = {op_push, GAS_PSHL, FLAT, ANYWHERE},
    [OP_PSHH] = {op_push, GAS_PSHH, FLAT, ANYWHERE},
    [OP_POPL] = {op_pop, GAS_POPL, FLAT, ANYWHERE},
    [OP_POPH] = {op_pop, GAS_POPH, FLAT, ANYWHERE},

    [OP_RET] = {op_ret, GAS_RET, FLAT, ANYWHERE},
    [OP_RETD] = {op_retd, GAS_RETD, BY_B, NOT_IN_PREDICATE},
    [OP_CALL] = {op_call, GAS_CALL, BY_CODE, NOT_IN_PREDICATE},
    [OP_RVRT] = {op_rvrt, GAS_RVRT, FLAT, NOT_IN_PREDICATE},
    [OP_LOG] = {op_log, GAS_LOG, FLAT, NOT_IN_PREDICATE},
    [OP_LOGD] = {op_logd, GAS_LOGD, BY_D, NOT_IN_PREDICATE},
    [OP_ECAL] = {op_ecal, GAS_FREE, FLAT, ONCE_NOT_IN_PREDICATE},
    [OP_LDC] = {op_ldc, GAS_LDC, BY_CODE, ANYWHERE},
    [OP_BSIZ] = {op_bsiz, GAS_BSIZ, BY_CODE, ANYWHERE},
    [OP_BLDD] = {op_bldd, GAS_BLDD, BY_CODE, ANYWHERE},
    [OP_CCP] = {op_ccp, GAS_CCP, BY_CODE, NOT_IN_PREDICATE},
    [OP_CROO] = {op_croo, GAS_CROO, BY_CODE, NOT_IN_PREDICATE},
    [OP_CSIZ] = {op_csiz, GAS_CSIZ, BY_CODE, NOT_IN_PREDICATE},
    [OP_BAL] = {op_bal, GAS_BAL, FLAT, NOT_IN_PREDICATE},
    [OP_MINT] = {op_mint, GAS_MINT, FLAT, NOT_IN_PREDICATE},
    [OP_BURN] = {op_burn, GAS_BURN, FLAT, NOT_IN_PREDICATE},
    [OP_TR] = {op_tr, GAS_TR, FLAT, NOT_IN_PREDICATE},
    [OP_TRO] = {op_tro, GAS_TRO, FLAT, NOT_IN_PREDICATE},
    [OP_SMO] = {op_smo, GAS_SMO, BY_C, NOT_IN_PREDICATE},

    [OP_SRW] = {op_srw, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SRWQ] = {op_srwq, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SWW] = {op_sww, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SWWQ] = {op_swwq, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SCWQ] = {op_scwq, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SCLR] = {op_sclr, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SPLD] = {op_spld, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SRDD] = {op_srdd, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SRDI] = {op_srdd, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SWRD] = {op_swrd, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SWRI] = {op_swrd, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SUPD] = {op_supd, GAS_NOOP, FLAT, NOT_IN_PREDICATE},
    [OP_SUPI] = {op_supd, GAS_NOOP, FLAT, NOT_IN_PREDICATE},

    [OP_S256] = {op_hash, GAS_S256, BY_C, ANYWHERE},
    [OP_K256] = {op_hash, GAS_K256, BY_C, ANYWHERE},
    [OP_ECK1] = {op_recover, GAS_ECK1, FLAT, ANYWHERE},
    [OP_ECR1] = {op_recover, GAS_ECR1, FLAT, ANYWHERE},
    [OP_ED19] = {op_ed19, GAS_ED19, BY_MESSAGE, ANYWHERE},
    [OP_ECOP] = {op_ecop, GAS_ECOP, FLAT, ANYWHERE},
    [OP_EPAR] = {op_epar, GAS_EPAR, BY_C, ANYWHERE},
    [OP_BHEI] = {op_bhei, GAS_BHEI, FLAT, NOT_IN_PREDICATE},
    [OP_BHSH] = {op_bhsh, GAS_BHSH, FLAT, NOT_IN_PREDICATE},
    [OP_TIME] = {op_time, GAS_TIME, FLAT, NOT_IN_PREDICATE},
    [OP_CB] = {op_cb, GAS_CB, FLAT, NOT_IN_PREDICATE},
    [OP_GM] = {op_gm, GAS_GM, FLAT, ANYWHERE},
    [OP_GTF] = {op_gtf, GAS_GTF, FLAT, ANYWHERE},
};

// These take the place of those above until RULE_SIZED_SLOTS.
static const struct opcode_rule fixed_slot_rules[OP_SWWQ + 1] = {
    [OP_SRW] = {op_fixed_srw, GAS_SRW, FLAT, NOT_IN_PREDICATE},
    [OP_SRWQ] = {op_fixed_srwq, GAS_SRWQ, BY_D, NOT_IN_PREDICATE},
    [OP_SWW] = {op_fixed_sww, GAS_SWW, FLAT, NOT_IN_PREDICATE},
    [OP_SWWQ] = {op_fixed_swwq, GAS_SWWQ, BY_D, NOT_IN_PREDICATE},
    [OP_SCWQ] = {op_fixed_scwq, GAS_SCWQ, BY_C, NOT_IN_PREDICATE},
};

static const struct opcode_rule *rule_of(const struct vm *vm, uint8_t opcode)
{
    bool is_replaced = opcode < G_N_ELEMENTS(fixed_slot_rules) && fixed_slot_rules[opcode].handler;
    return is_replaced && !vm_follows(vm, RULE_SIZED_SLOTS) ? &fixed_slot_rules[opcode]
                                                            : &rules[opcode];
}

void vm_choose_rules(struct vm *vm)
{
    vm->rules = vm_release_rules(vm->chain.release);
    for (const struct vm_release *later = vm_release_latest(); later > vm->chain.release; later--) {
        for (const struct instruction_range *added = later->new_instructions; added->opcode;
             added++)
            vm->grew_later[added->opcode] = true;
    }
}

static bool is_banned(const struct vm *vm, const struct opcode_rule *rule)
{
    return vm->now.phase == PHASE_PREDICATE && rule->permission != ANYWHERE &&
           (rule->permission == NOT_IN_PREDICATE || !vm_follows(vm, RULE_ECAL_IN_PREDICATES));
}

// The immediate belongs in the first operand that is no register, which reads as $zero.
static void read_operands(const uint64_t *reg, unsigned immediate_index, struct operands *in)
{
    in->a = reg[in->instruction.a];
    in->b = reg[in->instruction.b];
    in->c = reg[in->instruction.c];
    in->d = reg[in->instruction.d];
    in->value[immediate_index % 4] |= in->instruction.imm;
}

static uint64_t priced_size(const struct opcode_rule *rule, const struct operands *in)
{
    if (rule->size == BY_MESSAGE)
        return in->d ? in->d : sizeof(struct b256);
    return rule->size <= BY_D ? in->value[rule->size] : 0;
}

uint64_t vm_fixed_price(const struct vm *vm, struct instruction instruction)
{
    const struct opcode_rule *rule = rule_of(vm, instruction.opcode);
    const struct gas_cost *cost = &vm->chain.gas[rule->price];
    if (cost->undefined)
        return UINT64_MAX;
    return gas_total(cost, rule->size <= BY_D ? instruction.imm : 0);
}

enum panic_reason vm_execute(struct vm *vm, uint32_t word)
{
    const struct opcode_rule *rule = rule_of(vm, word >> 24);
    struct operands in;
    bool is_valid = vm_decode(vm, word, &in.instruction);
    if (is_banned(vm, rule) && (is_valid || vm_follows(vm, RULE_LATE_DECODING)))
        return PANIC_CONTRACT_INSTRUCTION_NOT_ALLOWED;
    if (!is_valid)
        return PANIC_INVALID_INSTRUCTION;
    unsigned immediate_index = opcode_info(in.instruction.opcode)->registers;

    read_operands(vm->now.reg, immediate_index, &in);
    uint64_t size = priced_size(rule, &in);
    TRY(vm_charge_item(vm, rule->price, size));
    // A gas register shows the price as paid, except as the size, or if the price depends on code.
    if (UNLIKELY(instruction_reads_gas(in.instruction)) && rule->size != BY_CODE)
        read_operands(vm->now.reg, immediate_index, &in);
    if (rule->size <= BY_MESSAGE)
        in.value[MIN(rule->size, BY_D)] = size;
    return rule->handler(vm, &in);
}
