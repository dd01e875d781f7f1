// The fast path. Code is translated, as it is reached, into one op for each instruction. An op does
// only the ordinary case of its instruction. For anything else (a panic, a watch, a trap, gas that
// may run out, a rare opcode) it changes nothing and leaves, and vm_execute() runs that
// instruction.
//
// Gas and steps are paid ahead. A stretch runs on through conditional jumps, up to an unconditional
// one or an op that always leaves, and each op holds the cost from itself to the end of its
// stretch. Entering pays that; a jump or a leave gets back what has not run.
//
// The path is entered only while $of and $err are 0, and leaves rather than set them, so it never
// has to clear them. $pc and the gas registers are written when it leaves.
#pragma once

#include "firmware-sim/vm/code.h"

// clang-format off

// forc points this register at a function's locals. The fast path keeps a copy in a CPU register,
// so the CPU knows early where most stores go.
enum { FRAME_REGISTER = 59 };

// The ops that go on to the next one. Most are instructions, and these are not:
// - SET adds an immediate to a register, which makes it MOVE and MOVI too.
// - FRAME is a SET of the frame register, and LOAD and STORE are an LW and an SW relative to it.
// - COPY_N moves N words. If it is an MCP, that holds only straight after the MOVI of that size.
// - LOCAL is a SET from the frame register, and PUT_N a COPY_N to the address that it has made.
//   They exist only together in a sequence.
// - TO_INDEX and TO_LINK are likewise the SRLI and the SET that make a link of an OFFSET.
// - PUSH and POP move adjacent registers and one more.
#define COPY_SIZES(X, with) \
    X(with, 1) X(with, 2) X(with, 3) X(with, 4) X(with, 5) X(with, 6) X(with, 9)
#define COPY_OP(X, words) X(COPY_##words)
#define PUT_OP(X, words) X(PUT_##words)
#define PLAIN_OPS(X) \
    X(SET) X(ADD) X(SUB) X(SUBI) X(MUL) X(MULI) X(DIV) X(DIVI) X(MOD) X(MODI) X(AND) X(ANDI) X(OR) \
    X(ORI) X(XOR) X(XORI) X(SLL) X(SLLI) X(SRL) X(SRLI) X(EQ) X(GT) X(LT) X(NOT) X(NOOP) X(LB) \
    X(LQW) X(LHW) X(LW) X(SB) X(SQW) X(SHW) X(SW) X(FRAME) X(LOAD) X(STORE) X(MCPI) X(MCLI) X(CFEI) \
    X(CFSI) X(PUSH) X(POP) X(PUSH_ONE) X(POP_ONE) X(PUSH_ANY) X(POP_ANY) X(FLAG) \
    COPY_SIZES(COPY_OP, X)
#define JOINED_OPS(X) X(LOCAL) X(TO_INDEX) X(TO_LINK) COPY_SIZES(PUT_OP, X)

// Those that also need their place in the code or the gas that is left, or choose the next one.
// OFFSET takes $is from $pc, as calls began before JAL.
#define PLACED_OPS(X) \
    X(OFFSET) X(MCP) X(MCL) X(MEQ) X(ALOC) X(BRANCH) X(GOTO) X(LINK) X(JAL) X(BRANCH_FROM_START) \
    X(JMP) X(LAST_BRANCH)

enum fast_kind {
    FAST_UNTRANSLATED,
    FAST_LEAVE,
#define X(name) FAST_##name,
    PLAIN_OPS(X) PLACED_OPS(X)
    JOINED_OPS(X)
#undef X
    FAST_FIRST_JOINED = FAST_LOCAL,
};

// clang-format on

// In `kinds`, beside the kind.
enum { FAST_READS_PC = 0x80 };

// A cost has the gas in its upper half and the steps in its lower, so that one subtraction pays
// both.
enum { COST_GAS_SHIFT = 32, COST_LIMIT = 1 << 30 };

struct fast_op {
    uint16_t handler; // see sequences.h
    uint8_t a, b;
    union {
        uint32_t imm;         // already scaled
        int32_t displacement; // of a jump's target, in bytes of this array
        struct {
            uint8_t c, d;
        };
    };
    uint64_t cost;
};

// Makes the code's arrays, with nothing translated yet.
void fast_prepare(struct translated_code *code);
void fast_forget(struct translated_code *code);

// Translates from that instruction to the end of its stretch, unless that has been done.
// While profiling, a jump leaves once it is taken, and sets `has_jumped`, so that what ran is
// always one straight stretch. Calls and computed jumps leave before they run.
void fast_translate(const struct vm *vm, const struct translated_code *code, size_t index);

// Runs prepared code that is mapped whole at `address`, from op `index` on, for at most `limit`
// steps. Returns how many it ran.
uint64_t fast_run(struct vm *vm, const struct translated_code *code, uint64_t address, size_t index,
                  uint64_t limit);
