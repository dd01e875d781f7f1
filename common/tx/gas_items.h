// What a gas table prices, and the prices that forc test has used.
#pragma once

// The columns of prices below.
enum test_prices {
    PRICES_OF_FUEL_VM, // its own defaults, which forc test took up to 0.70.1
    PRICES_OF_FORC_0_70,
    PRICES_OF_FORC_0_71,
    TEST_PRICES_COUNT,
};

// X(constant, name in JSON, a price for each enum test_prices). A price is FLAT(gas),
// LIGHT(base, units per gas), HEAVY(base, gas per unit) or NONE.
#define GAS_ITEMS(X)                                                                               \
    X(ADD, "add", FLAT(1), FLAT(2), FLAT(1))                                                       \
    X(ADDI, "addi", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(AND, "and", FLAT(1), FLAT(2), FLAT(2))                                                       \
    X(ANDI, "andi", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(BAL, "bal", FLAT(13), FLAT(382), FLAT(429))                                                  \
    X(BHEI, "bhei", FLAT(1), FLAT(2), FLAT(2))                                                     \
    X(BHSH, "bhsh", FLAT(1), FLAT(101), FLAT(89))                                                  \
    X(BURN, "burn", FLAT(132), FLAT(10605), FLAT(867))                                             \
    X(CB, "cb", FLAT(1), FLAT(2), FLAT(2))                                                         \
    X(CFSI, "cfsi", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(DIV, "div", FLAT(1), FLAT(2), FLAT(1))                                                       \
    X(DIVI, "divi", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(ECK1, "eck1", FLAT(951), FLAT(1489), FLAT(2381))                                             \
    X(ECR1, "ecr1", FLAT(3000), FLAT(29554), FLAT(31208))                                          \
    X(EQ, "eq", FLAT(1), FLAT(2), FLAT(1))                                                         \
    X(EXP, "exp", FLAT(1), FLAT(2), FLAT(2))                                                       \
    X(EXPI, "expi", FLAT(1), FLAT(2), FLAT(2))                                                     \
    X(FLAG, "flag", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(GM, "gm", FLAT(1), FLAT(2), FLAT(1))                                                         \
    X(GT, "gt", FLAT(1), FLAT(2), FLAT(2))                                                         \
    X(GTF, "gtf", FLAT(1), FLAT(3), FLAT(3))                                                       \
    X(JI, "ji", FLAT(1), FLAT(2), FLAT(1))                                                         \
    X(JMP, "jmp", FLAT(1), FLAT(2), FLAT(2))                                                       \
    X(JNE, "jne", FLAT(1), FLAT(2), FLAT(2))                                                       \
    X(JNEI, "jnei", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(JNZI, "jnzi", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(JMPF, "jmpf", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(JMPB, "jmpb", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(JNZF, "jnzf", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(JNZB, "jnzb", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(JNEF, "jnef", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(JNEB, "jneb", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(LB, "lb", FLAT(1), FLAT(2), FLAT(1))                                                         \
    X(LOG, "log", FLAT(9), FLAT(117), FLAT(123))                                                   \
    X(LT, "lt", FLAT(1), FLAT(2), FLAT(1))                                                         \
    X(LW, "lw", FLAT(1), FLAT(2), FLAT(1))                                                         \
    X(MINT, "mint", FLAT(135), FLAT(8841), FLAT(1159))                                             \
    X(MLOG, "mlog", FLAT(1), FLAT(2), FLAT(2))                                                     \
    X(MOD, "mod", FLAT(1), FLAT(2), FLAT(2))                                                       \
    X(MODI, "modi", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(MOVE, "move", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(MOVI, "movi", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(MROO, "mroo", FLAT(2), FLAT(4), FLAT(4))                                                     \
    X(MUL, "mul", FLAT(1), FLAT(2), FLAT(1))                                                       \
    X(MULI, "muli", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(MLDV, "mldv", FLAT(1), FLAT(4), FLAT(3))                                                     \
    X(NIOP, "niop", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(NOOP, "noop", FLAT(1), FLAT(1), FLAT(1))                                                     \
    X(NOT, "not", FLAT(1), FLAT(2), FLAT(1))                                                       \
    X(OR, "or", FLAT(1), FLAT(2), FLAT(1))                                                         \
    X(ORI, "ori", FLAT(1), FLAT(2), FLAT(1))                                                       \
    X(POPH, "poph", FLAT(2), FLAT(3), FLAT(3))                                                     \
    X(POPL, "popl", FLAT(2), FLAT(3), FLAT(3))                                                     \
    X(PSHH, "pshh", FLAT(2), FLAT(4), FLAT(3))                                                     \
    X(PSHL, "pshl", FLAT(2), FLAT(3), FLAT(3))                                                     \
    X(RET, "ret_contract", FLAT(13), FLAT(64), FLAT(64))                                           \
    X(RVRT, "rvrt_contract", FLAT(13), FLAT(67), FLAT(65))                                         \
    X(SB, "sb", FLAT(1), FLAT(2), FLAT(2))                                                         \
    X(SLL, "sll", FLAT(1), FLAT(2), FLAT(2))                                                       \
    X(SLLI, "slli", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(SRL, "srl", FLAT(1), FLAT(2), FLAT(2))                                                       \
    X(SRLI, "srli", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(SUB, "sub", FLAT(1), FLAT(2), FLAT(2))                                                       \
    X(SUBI, "subi", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(SW, "sw", FLAT(1), FLAT(2), FLAT(2))                                                         \
    X(SRW, "srw", FLAT(12), FLAT(294), NONE)                                                       \
    X(SWW, "sww", FLAT(67), FLAT(7833), NONE)                                                      \
    X(TIME, "time", FLAT(1), FLAT(139), FLAT(2))                                                   \
    X(TR, "tr", FLAT(105), FLAT(14022), FLAT(891))                                                 \
    X(TRO, "tro", FLAT(60), FLAT(10970), FLAT(914))                                                \
    X(WDCM, "wdcm", FLAT(1), FLAT(3), FLAT(2))                                                     \
    X(WQCM, "wqcm", FLAT(1), FLAT(3), FLAT(2))                                                     \
    X(WDOP, "wdop", FLAT(1), FLAT(3), FLAT(3))                                                     \
    X(WQOP, "wqop", FLAT(1), FLAT(3), FLAT(3))                                                     \
    X(WDML, "wdml", FLAT(1), FLAT(3), FLAT(3))                                                     \
    X(WQML, "wqml", FLAT(1), FLAT(4), FLAT(3))                                                     \
    X(WDDV, "wddv", FLAT(1), FLAT(4), FLAT(4))                                                     \
    X(WQDV, "wqdv", FLAT(2), FLAT(5), FLAT(5))                                                     \
    X(WDMD, "wdmd", FLAT(3), FLAT(8), FLAT(8))                                                     \
    X(WQMD, "wqmd", FLAT(4), FLAT(13), FLAT(13))                                                   \
    X(WDAM, "wdam", FLAT(2), FLAT(7), FLAT(7))                                                     \
    X(WQAM, "wqam", FLAT(3), FLAT(9), FLAT(9))                                                     \
    X(WDMM, "wdmm", FLAT(3), FLAT(8), FLAT(8))                                                     \
    X(WQMM, "wqmm", FLAT(3), FLAT(8), FLAT(8))                                                     \
    X(XOR, "xor", FLAT(1), FLAT(2), FLAT(1))                                                       \
    X(XORI, "xori", FLAT(1), FLAT(2), FLAT(1))                                                     \
    X(ECOP, "ecop", FLAT(3500), FLAT(8500), FLAT(8976))                                            \
    X(NEW_STORAGE_PER_BYTE, "new_storage_per_byte", FLAT(1), FLAT(63), FLAT(63))                   \
    X(ALOC, "aloc", LIGHT(2, 214), LIGHT(3, 562), LIGHT(2, 435))                                   \
    X(BSIZ, "bsiz", LIGHT(17, 790), LIGHT(29, 411), LIGHT(30, 373))                                \
    X(BLDD, "bldd", LIGHT(15, 272), LIGHT(68, 149), LIGHT(47, 87))                                 \
    X(CFE, "cfe", LIGHT(2, 214), LIGHT(3, 524), LIGHT(2, 416))                                     \
    X(CFEI, "cfei", LIGHT(2, 214), LIGHT(2, 562), LIGHT(2, 654))                                   \
    X(CALL, "call", LIGHT(144, 214), LIGHT(9442, 10), LIGHT(780, 65))                              \
    X(CCP, "ccp", LIGHT(15, 103), LIGHT(77, 153), LIGHT(48, 88))                                   \
    X(CROO, "croo", LIGHT(1, 1), LIGHT(90, 3), LIGHT(96, 3))                                       \
    X(CSIZ, "csiz", LIGHT(17, 790), LIGHT(30, 387), LIGHT(29, 372))                                \
    X(ED19, "ed19", LIGHT(3000, 214), LIGHT(4697, 4), LIGHT(5238, 4))                              \
    X(K256, "k256", LIGHT(11, 214), LIGHT(29, 4), LIGHT(30, 4))                                    \
    X(LDC, "ldc", LIGHT(15, 272), LIGHT(82, 138), LIGHT(48, 88))                                   \
    X(LOGD, "logd", LIGHT(26, 64), LIGHT(451, 3), LIGHT(442, 3))                                   \
    X(MCL, "mcl", LIGHT(1, 3333), LIGHT(2, 907), LIGHT(2, 888))                                    \
    X(MCLI, "mcli", LIGHT(1, 3333), LIGHT(2, 938), LIGHT(2, 888))                                  \
    X(MCP, "mcp", LIGHT(1, 2000), LIGHT(3, 819), LIGHT(3, 740))                                    \
    X(MCPI, "mcpi", LIGHT(3, 2000), LIGHT(4, 1023), LIGHT(4, 1023))                                \
    X(MEQ, "meq", LIGHT(1, 2500), LIGHT(3, 900), LIGHT(2, 871))                                    \
    X(RETD, "retd_contract", LIGHT(29, 62), LIGHT(353, 3), LIGHT(347, 3))                          \
    X(S256, "s256", LIGHT(2, 214), LIGHT(35, 3), LIGHT(36, 3))                                     \
    X(SMO, "smo", LIGHT(209, 55), LIGHT(21768, 2), LIGHT(3438, 3))                                 \
    X(EPAR, "epar", HEAVY(69000, 52000), HEAVY(122871, 89930), HEAVY(132324, 96693))               \
    X(SCWQ, "scwq", LIGHT(13, 5), HEAVY(7925, 9321), NONE)                                         \
    X(SRWQ, "srwq", LIGHT(47, 5), HEAVY(311, 312), NONE)                                           \
    X(SWWQ, "swwq", LIGHT(44, 5), HEAVY(7838, 8156), NONE)                                         \
    X(STORAGE_READ_COLD, "storage_read_cold", NONE, NONE, LIGHT(733, 31))                          \
    X(STORAGE_READ_HOT, "storage_read_hot", NONE, NONE, LIGHT(28, 33))                             \
    X(STORAGE_WRITE, "storage_write", NONE, NONE, LIGHT(138, 126))                                 \
    X(STORAGE_CLEAR, "storage_clear", NONE, NONE, HEAVY(45, 45))                                   \
    X(CONTRACT_ROOT, "contract_root", LIGHT(75, 1), LIGHT(35, 2), LIGHT(36, 2))                    \
    X(STATE_ROOT, "state_root", LIGHT(412, 1), HEAVY(271, 135), HEAVY(284, 143))                   \
    X(VM_INITIALIZATION, "vm_initialization", HEAVY(2000, 0), LIGHT(3127, 61), LIGHT(4846, 39))

enum gas_item {
    GAS_FREE,
#define X(constant, ...) GAS_##constant,
    GAS_ITEMS(X)
#undef X
        GAS_ITEM_COUNT,
};
