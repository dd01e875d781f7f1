// The handlers of the opcodes. When one is called, its opcode's price in execute.c has been paid,
// and vm->next_pc is the address after the instruction.
#pragma once

#include "firmware-sim/vm/memory.h"

typedef enum panic_reason op_handler(struct vm *vm, const struct operands *in);

op_handler op_alu, op_mldv, op_niop, op_noop, op_flag;
op_handler op_wide_compare, op_wide_misc, op_wide_multiply, op_wide_divide, op_wide_ternary;
op_handler op_jump, op_jal;
op_handler op_load, op_store, op_clear, op_copy, op_meq, op_aloc, op_cfe, op_cfs, op_push, op_pop;
op_handler op_call, op_ret, op_retd, op_rvrt, op_log, op_logd, op_ecal;
op_handler op_ldc, op_ccp, op_croo, op_csiz, op_bsiz, op_bldd;
op_handler op_bal, op_mint, op_burn, op_tr, op_tro, op_smo;
op_handler op_srw, op_srwq, op_sww, op_swwq, op_scwq, op_sclr, op_srdd, op_swrd, op_supd, op_spld;
op_handler op_fixed_srw, op_fixed_srwq, op_fixed_sww, op_fixed_swwq, op_fixed_scwq;
op_handler op_hash, op_recover, op_ed19, op_ecop, op_epar;
op_handler op_bhei, op_bhsh, op_time, op_cb, op_gm, op_gtf;

static inline bool instruction_mentions(struct instruction instruction, enum fuel_register reg)
{
    return instruction.a == reg || instruction.b == reg || instruction.c == reg ||
           instruction.d == reg;
}

static inline bool instruction_reads_gas(struct instruction instruction)
{
    return instruction_mentions(instruction, REG_GGAS) ||
           instruction_mentions(instruction, REG_CGAS);
}

static inline bool vm_has_instruction(const struct vm *vm, const struct instruction *instruction)
{
    return LIKELY(!vm->grew_later[instruction->opcode]) ||
           vm_release_of_instruction(*instruction) <= vm->chain.release;
}

// False if the word is no instruction in that release.
static inline bool vm_decode(const struct vm *vm, uint32_t word, struct instruction *ret)
{
    // A selector that does not exist yet is the concern of these two opcodes' handlers.
    return instruction_decode(word, ret) &&
           (vm_has_instruction(vm, ret) || ret->opcode == OP_GTF || ret->opcode == OP_GM);
}

// execute.c

// Sets the VM up for the release that its chain names.
void vm_choose_rules(struct vm *vm);

// Runs one instruction, all but the move to vm->next_pc.
enum panic_reason vm_execute(struct vm *vm, uint32_t word);

// What the instruction pays if its registers add nothing by size; UINT64_MAX if the chain has no
// price for it.
uint64_t vm_fixed_price(const struct vm *vm, struct instruction instruction);

// op_asset.c

// Takes coins from the running contract, or from the script's free balance.
enum panic_reason vm_debit(struct vm *vm, const struct b256 *asset, uint64_t amount);
enum panic_reason vm_credit(struct vm *vm, const struct b256 *contract, const struct b256 *asset,
                            uint64_t amount);

// op_meta.c

uint64_t vm_predicate_address(const struct vm *vm, size_t input);
