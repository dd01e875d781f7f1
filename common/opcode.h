// The Fuel VM's instruction set: opcodes, their encoding, and the registers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// X(mnemonic, number, register operands, whether the bits after them are an immediate)
#define OPCODES(X)                                                                                 \
    X(ADD, 0x10, 3, false)                                                                         \
    X(AND, 0x11, 3, false)                                                                         \
    X(DIV, 0x12, 3, false)                                                                         \
    X(EQ, 0x13, 3, false)                                                                          \
    X(EXP, 0x14, 3, false)                                                                         \
    X(GT, 0x15, 3, false)                                                                          \
    X(LT, 0x16, 3, false)                                                                          \
    X(MLOG, 0x17, 3, false)                                                                        \
    X(MROO, 0x18, 3, false)                                                                        \
    X(MOD, 0x19, 3, false)                                                                         \
    X(MOVE, 0x1a, 2, false)                                                                        \
    X(MUL, 0x1b, 3, false)                                                                         \
    X(NOT, 0x1c, 2, false)                                                                         \
    X(OR, 0x1d, 3, false)                                                                          \
    X(SLL, 0x1e, 3, false)                                                                         \
    X(SRL, 0x1f, 3, false)                                                                         \
    X(SUB, 0x20, 3, false)                                                                         \
    X(XOR, 0x21, 3, false)                                                                         \
    X(MLDV, 0x22, 4, false)                                                                        \
    X(NIOP, 0x23, 3, true)                                                                         \
    X(RET, 0x24, 1, false)                                                                         \
    X(RETD, 0x25, 2, false)                                                                        \
    X(ALOC, 0x26, 1, false)                                                                        \
    X(MCL, 0x27, 2, false)                                                                         \
    X(MCP, 0x28, 3, false)                                                                         \
    X(MEQ, 0x29, 4, false)                                                                         \
    X(BHSH, 0x2a, 2, false)                                                                        \
    X(BHEI, 0x2b, 1, false)                                                                        \
    X(BURN, 0x2c, 2, false)                                                                        \
    X(CALL, 0x2d, 4, false)                                                                        \
    X(CCP, 0x2e, 4, false)                                                                         \
    X(CROO, 0x2f, 2, false)                                                                        \
    X(CSIZ, 0x30, 2, false)                                                                        \
    X(CB, 0x31, 1, false)                                                                          \
    X(LDC, 0x32, 3, true)                                                                          \
    X(LOG, 0x33, 4, false)                                                                         \
    X(LOGD, 0x34, 4, false)                                                                        \
    X(MINT, 0x35, 2, false)                                                                        \
    X(RVRT, 0x36, 1, false)                                                                        \
    X(SCWQ, 0x37, 3, false)                                                                        \
    X(SRW, 0x38, 3, true)                                                                          \
    X(SRWQ, 0x39, 4, false)                                                                        \
    X(SWW, 0x3a, 3, false)                                                                         \
    X(SWWQ, 0x3b, 4, false)                                                                        \
    X(TR, 0x3c, 3, false)                                                                          \
    X(TRO, 0x3d, 4, false)                                                                         \
    X(ECK1, 0x3e, 3, false)                                                                        \
    X(ECR1, 0x3f, 3, false)                                                                        \
    X(ED19, 0x40, 4, false)                                                                        \
    X(K256, 0x41, 3, false)                                                                        \
    X(S256, 0x42, 3, false)                                                                        \
    X(TIME, 0x43, 2, false)                                                                        \
    X(NOOP, 0x47, 0, false)                                                                        \
    X(FLAG, 0x48, 1, false)                                                                        \
    X(BAL, 0x49, 3, false)                                                                         \
    X(JMP, 0x4a, 1, false)                                                                         \
    X(JNE, 0x4b, 3, false)                                                                         \
    X(SMO, 0x4c, 4, false)                                                                         \
    X(ADDI, 0x50, 2, true)                                                                         \
    X(ANDI, 0x51, 2, true)                                                                         \
    X(DIVI, 0x52, 2, true)                                                                         \
    X(EXPI, 0x53, 2, true)                                                                         \
    X(MODI, 0x54, 2, true)                                                                         \
    X(MULI, 0x55, 2, true)                                                                         \
    X(ORI, 0x56, 2, true)                                                                          \
    X(SLLI, 0x57, 2, true)                                                                         \
    X(SRLI, 0x58, 2, true)                                                                         \
    X(SUBI, 0x59, 2, true)                                                                         \
    X(XORI, 0x5a, 2, true)                                                                         \
    X(JNEI, 0x5b, 2, true)                                                                         \
    X(LB, 0x5c, 2, true)                                                                           \
    X(LW, 0x5d, 2, true)                                                                           \
    X(SB, 0x5e, 2, true)                                                                           \
    X(SW, 0x5f, 2, true)                                                                           \
    X(MCPI, 0x60, 2, true)                                                                         \
    X(GTF, 0x61, 2, true)                                                                          \
    X(LQW, 0x62, 2, true)                                                                          \
    X(LHW, 0x63, 2, true)                                                                          \
    X(SQW, 0x64, 2, true)                                                                          \
    X(SHW, 0x65, 2, true)                                                                          \
    X(MCLI, 0x70, 1, true)                                                                         \
    X(GM, 0x71, 1, true)                                                                           \
    X(MOVI, 0x72, 1, true)                                                                         \
    X(JNZI, 0x73, 1, true)                                                                         \
    X(JMPF, 0x74, 1, true)                                                                         \
    X(JMPB, 0x75, 1, true)                                                                         \
    X(JNZF, 0x76, 2, true)                                                                         \
    X(JNZB, 0x77, 2, true)                                                                         \
    X(JNEF, 0x78, 3, true)                                                                         \
    X(JNEB, 0x79, 3, true)                                                                         \
    X(JI, 0x90, 0, true)                                                                           \
    X(CFEI, 0x91, 0, true)                                                                         \
    X(CFSI, 0x92, 0, true)                                                                         \
    X(CFE, 0x93, 1, false)                                                                         \
    X(CFS, 0x94, 1, false)                                                                         \
    X(PSHL, 0x95, 0, true)                                                                         \
    X(PSHH, 0x96, 0, true)                                                                         \
    X(POPL, 0x97, 0, true)                                                                         \
    X(POPH, 0x98, 0, true)                                                                         \
    X(JAL, 0x99, 2, true)                                                                          \
    X(WDCM, 0xa0, 3, true)                                                                         \
    X(WQCM, 0xa1, 3, true)                                                                         \
    X(WDOP, 0xa2, 3, true)                                                                         \
    X(WQOP, 0xa3, 3, true)                                                                         \
    X(WDML, 0xa4, 3, true)                                                                         \
    X(WQML, 0xa5, 3, true)                                                                         \
    X(WDDV, 0xa6, 3, true)                                                                         \
    X(WQDV, 0xa7, 3, true)                                                                         \
    X(WDMD, 0xa8, 4, false)                                                                        \
    X(WQMD, 0xa9, 4, false)                                                                        \
    X(WDAM, 0xaa, 4, false)                                                                        \
    X(WQAM, 0xab, 4, false)                                                                        \
    X(WDMM, 0xac, 4, false)                                                                        \
    X(WQMM, 0xad, 4, false)                                                                        \
    X(ECAL, 0xb0, 4, false)                                                                        \
    X(BSIZ, 0xba, 2, false)                                                                        \
    X(BLDD, 0xbb, 4, false)                                                                        \
    X(ECOP, 0xbc, 4, false)                                                                        \
    X(EPAR, 0xbe, 4, false)                                                                        \
    X(SCLR, 0xc0, 2, false)                                                                        \
    X(SRDD, 0xc1, 4, false)                                                                        \
    X(SRDI, 0xc2, 3, true)                                                                         \
    X(SWRD, 0xc3, 3, false)                                                                        \
    X(SWRI, 0xc4, 2, true)                                                                         \
    X(SUPD, 0xc5, 4, false)                                                                        \
    X(SUPI, 0xc6, 3, true)                                                                         \
    X(SPLD, 0xc7, 2, false)

enum opcode {
#define X(mnemonic, number, registers, has_immediate) OP_##mnemonic = (number),
    OPCODES(X)
#undef X
};

enum {
    WORD_SIZE = 8,
    WIDE_SIZE = 32, // of a u256, a b256 and a storage key
    INSTRUCTION_SIZE = 4,
    INSTRUCTION_TEXT_SIZE = 48, // holds any instruction_format() with its NUL
};

enum fuel_register {
    REG_ZERO,
    REG_ONE,
    REG_OF,
    REG_PC,
    REG_SSP,
    REG_SP,
    REG_FP,
    REG_HP,
    REG_ERROR, // $err; <sys/ucontext.h> has taken the shorter name
    REG_GGAS,
    REG_CGAS,
    REG_BAL,
    REG_IS,
    REG_RET,
    REG_RETL,
    REG_FLAG,
    REG_FIRST_WRITABLE,
    REG_COUNT = 64,
};

// Byte offsets from $fp of the fields of a contract's call frame.
enum call_frame_offset {
    CALL_FRAME_CONTRACT = 0,
    CALL_FRAME_ASSET = 32,
    CALL_FRAME_REGISTERS = 64, // the caller's, with $pc at the CALL
    CALL_FRAME_CODE_SIZE = 576,
    CALL_FRAME_PARAM1 = 584,
    CALL_FRAME_PARAM2 = 592,
    CALL_FRAME_CODE = 600,
};

enum { FUEL_MEMORY_SIZE = 1 << 26 };

// Operands that the opcode does not have are 0.
struct instruction {
    uint8_t opcode; // enum opcode
    uint8_t a, b, c, d;
    uint32_t imm;
};

struct opcode_info {
    const char *mnemonic; // upper case
    uint8_t registers;
    bool has_immediate;
};

// NULL if no opcode has that number.
const struct opcode_info *opcode_info(uint8_t opcode);

// False for an unknown opcode or a set bit that the opcode does not use.
bool instruction_decode(uint32_t word, struct instruction *ret);
uint32_t instruction_encode(struct instruction instruction);

// Writes "addi $r16 $sp 8", or ".word 0x00000000" for a word that is no instruction.
void instruction_format(uint32_t word, char text[INSTRUCTION_TEXT_SIZE]);

// Whether the opcode is one of the jumps, JAL included; CALL and the returns are not.
bool opcode_is_jump(uint8_t opcode);
bool opcode_is_conditional_jump(uint8_t opcode);

// Where the jump at byte `offset` from $is leads when taken, also from $is. False if the
// instruction is no jump, or if the target depends on a register other than $zero, $pc and $is.
bool instruction_jump_target(struct instruction jump, uint64_t offset, uint64_t *ret);

// "zero" to "flag", then "r16" to "r63", with no dollar sign. `number` is below REG_COUNT.
const char *register_name(unsigned number);

// Takes those names and "r0" to "r15", with or without a dollar sign. -1 if there is none such.
int register_from_name(const char *name);
