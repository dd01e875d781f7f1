// A chain's consensus parameters: its limits and its gas table.
#pragma once

#include "common/tx/b256.h"

// X(constant, name in JSON, price in forc test)
#define FIXED_GAS_COSTS(X)                                                                         \
    X(ADD, "add", 1)                                                                               \
    X(ADDI, "addi", 1)                                                                             \
    X(AND, "and", 2)                                                                               \
    X(ANDI, "andi", 1)                                                                             \
    X(BAL, "bal", 429)                                                                             \
    X(BHEI, "bhei", 2)                                                                             \
    X(BHSH, "bhsh", 89)                                                                            \
    X(BURN, "burn", 867)                                                                           \
    X(CB, "cb", 2)                                                                                 \
    X(CFSI, "cfsi", 1)                                                                             \
    X(DIV, "div", 1)                                                                               \
    X(DIVI, "divi", 1)                                                                             \
    X(ECK1, "eck1", 2381)                                                                          \
    X(ECR1, "ecr1", 31208)                                                                         \
    X(EQ, "eq", 1)                                                                                 \
    X(EXP, "exp", 2)                                                                               \
    X(EXPI, "expi", 2)                                                                             \
    X(FLAG, "flag", 1)                                                                             \
    X(GM, "gm", 1)                                                                                 \
    X(GT, "gt", 2)                                                                                 \
    X(GTF, "gtf", 3)                                                                               \
    X(JI, "ji", 1)                                                                                 \
    X(JMP, "jmp", 2)                                                                               \
    X(JNE, "jne", 2)                                                                               \
    X(JNEI, "jnei", 1)                                                                             \
    X(JNZI, "jnzi", 1)                                                                             \
    X(JMPF, "jmpf", 1)                                                                             \
    X(JMPB, "jmpb", 1)                                                                             \
    X(JNZF, "jnzf", 1)                                                                             \
    X(JNZB, "jnzb", 1)                                                                             \
    X(JNEF, "jnef", 1)                                                                             \
    X(JNEB, "jneb", 1)                                                                             \
    X(LB, "lb", 1)                                                                                 \
    X(LOG, "log", 123)                                                                             \
    X(LT, "lt", 1)                                                                                 \
    X(LW, "lw", 1)                                                                                 \
    X(MINT, "mint", 1159)                                                                          \
    X(MLOG, "mlog", 2)                                                                             \
    X(MOD, "mod", 2)                                                                               \
    X(MODI, "modi", 1)                                                                             \
    X(MOVE, "move", 1)                                                                             \
    X(MOVI, "movi", 1)                                                                             \
    X(MROO, "mroo", 4)                                                                             \
    X(MUL, "mul", 1)                                                                               \
    X(MULI, "muli", 1)                                                                             \
    X(MLDV, "mldv", 3)                                                                             \
    X(NIOP, "niop", 1)                                                                             \
    X(NOOP, "noop", 1)                                                                             \
    X(NOT, "not", 1)                                                                               \
    X(OR, "or", 1)                                                                                 \
    X(ORI, "ori", 1)                                                                               \
    X(POPH, "poph", 3)                                                                             \
    X(POPL, "popl", 3)                                                                             \
    X(PSHH, "pshh", 3)                                                                             \
    X(PSHL, "pshl", 3)                                                                             \
    X(RET, "ret_contract", 64)                                                                     \
    X(RVRT, "rvrt_contract", 65)                                                                   \
    X(SB, "sb", 2)                                                                                 \
    X(SLL, "sll", 2)                                                                               \
    X(SLLI, "slli", 1)                                                                             \
    X(SRL, "srl", 2)                                                                               \
    X(SRLI, "srli", 1)                                                                             \
    X(SUB, "sub", 2)                                                                               \
    X(SUBI, "subi", 1)                                                                             \
    X(SW, "sw", 2)                                                                                 \
    X(TIME, "time", 2)                                                                             \
    X(TR, "tr", 891)                                                                               \
    X(TRO, "tro", 914)                                                                             \
    X(WDCM, "wdcm", 2)                                                                             \
    X(WQCM, "wqcm", 2)                                                                             \
    X(WDOP, "wdop", 3)                                                                             \
    X(WQOP, "wqop", 3)                                                                             \
    X(WDML, "wdml", 3)                                                                             \
    X(WQML, "wqml", 3)                                                                             \
    X(WDDV, "wddv", 4)                                                                             \
    X(WQDV, "wqdv", 5)                                                                             \
    X(WDMD, "wdmd", 8)                                                                             \
    X(WQMD, "wqmd", 13)                                                                            \
    X(WDAM, "wdam", 7)                                                                             \
    X(WQAM, "wqam", 9)                                                                             \
    X(WDMM, "wdmm", 8)                                                                             \
    X(WQMM, "wqmm", 8)                                                                             \
    X(XOR, "xor", 1)                                                                               \
    X(XORI, "xori", 1)                                                                             \
    X(ECOP, "ecop", 8976)                                                                          \
    X(NEW_STORAGE_PER_BYTE, "new_storage_per_byte", 63)

// X(constant, name in JSON, base price in forc test, member that holds its rate, the rate)
#define SIZED_GAS_COSTS(X)                                                                         \
    X(ALOC, "aloc", 2, units_per_gas, 435)                                                         \
    X(BSIZ, "bsiz", 30, units_per_gas, 373)                                                        \
    X(BLDD, "bldd", 47, units_per_gas, 87)                                                         \
    X(CFE, "cfe", 2, units_per_gas, 416)                                                           \
    X(CFEI, "cfei", 2, units_per_gas, 654)                                                         \
    X(CALL, "call", 780, units_per_gas, 65)                                                        \
    X(CCP, "ccp", 48, units_per_gas, 88)                                                           \
    X(CROO, "croo", 96, units_per_gas, 3)                                                          \
    X(CSIZ, "csiz", 29, units_per_gas, 372)                                                        \
    X(ED19, "ed19", 5238, units_per_gas, 4)                                                        \
    X(K256, "k256", 30, units_per_gas, 4)                                                          \
    X(LDC, "ldc", 48, units_per_gas, 88)                                                           \
    X(LOGD, "logd", 442, units_per_gas, 3)                                                         \
    X(MCL, "mcl", 2, units_per_gas, 888)                                                           \
    X(MCLI, "mcli", 2, units_per_gas, 888)                                                         \
    X(MCP, "mcp", 3, units_per_gas, 740)                                                           \
    X(MCPI, "mcpi", 4, units_per_gas, 1023)                                                        \
    X(MEQ, "meq", 2, units_per_gas, 871)                                                           \
    X(RETD, "retd_contract", 347, units_per_gas, 3)                                                \
    X(S256, "s256", 36, units_per_gas, 3)                                                          \
    X(SMO, "smo", 3438, units_per_gas, 3)                                                          \
    X(EPAR, "epar", 132324, per_unit, 96693)                                                       \
    X(STORAGE_READ_COLD, "storage_read_cold", 733, units_per_gas, 31)                              \
    X(STORAGE_READ_HOT, "storage_read_hot", 28, units_per_gas, 33)                                 \
    X(STORAGE_WRITE, "storage_write", 138, units_per_gas, 126)                                     \
    X(STORAGE_CLEAR, "storage_clear", 45, per_unit, 45)                                            \
    X(CONTRACT_ROOT, "contract_root", 36, units_per_gas, 2)                                        \
    X(STATE_ROOT, "state_root", 284, per_unit, 143)                                                \
    X(VM_INITIALIZATION, "vm_initialization", 4846, units_per_gas, 39)

enum gas_item {
    GAS_FREE,
#define X(constant, ...) GAS_##constant,
    FIXED_GAS_COSTS(X) SIZED_GAS_COSTS(X)
#undef X
        GAS_ITEM_COUNT,
};

// At most one of the two rates is not 0.
struct gas_cost {
    uint64_t base;
    uint64_t units_per_gas;
    uint64_t per_unit;
    bool undefined; // the chain's gas table is older than this item
};

struct chain_config {
    uint64_t chain_id;
    struct b256 base_asset_id;
    uint64_t max_inputs, max_outputs, max_witnesses, max_gas_per_tx, max_size;
    uint64_t max_predicate_length, max_predicate_data_length, max_message_data_length;
    uint64_t max_gas_per_predicate;
    uint64_t max_script_length, max_script_data_length, max_storage_slot_length;
    uint64_t contract_max_size;
    uint64_t gas_price_factor, gas_per_byte;
    struct gas_cost gas[GAS_ITEM_COUNT];
};

// The parameters of forc test.
void chain_config_init(struct chain_config *chain);

// Reads fuel-core's chain_config.json, or its consensus_parameters member alone, of any version.
bool chain_config_parse(struct chain_config *chain, const char *json, size_t size, GError **error);
bool chain_config_load(struct chain_config *chain, const char *path, GError **error);

// These stop at the largest number: as gas nobody can pay it, and as an address nobody has it.
static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

// The part of the price that follows the size.
static inline uint64_t gas_for_units(const struct gas_cost *cost, uint64_t units)
{
    if (units < cost->units_per_gas)
        return 0;
    return cost->units_per_gas ? units / cost->units_per_gas
                               : saturating_multiply(units, cost->per_unit);
}

static inline uint64_t gas_total(const struct gas_cost *cost, uint64_t units)
{
    return saturating_add(cost->base, gas_for_units(cost, units));
}
