// The fast path. Code is translated once into an array of ops, one for each instruction. An op does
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

// The ops that go on to the next one. Those in FUSED_OPS are common enough to have a handler for
// each pair that they can begin, which saves every second dispatch.
#define FUSED_OPS(X) \
    X(ADD) X(ADDI) X(EQ) X(LT) X(MOVE) X(MOVI) X(LW) X(SW) X(COPY_WORD) X(COPY_PAIR) X(CFEI) \
    X(CFSI) X(PUSH) X(POP)
#define OTHER_OPS(X) \
    X(SUB) X(SUBI) X(MUL) X(MULI) X(DIV) X(DIVI) X(MOD) X(MODI) X(AND) X(ANDI) X(OR) X(ORI) \
    X(XOR) X(XORI) X(SLL) X(SLLI) X(SRL) X(SRLI) X(GT) X(NOT) X(NOOP) X(LB) X(LQW) X(LHW) X(SB) \
    X(SQW) X(SHW) X(MCP) X(MCPI) X(COPY_TRIPLE) X(COPY_QUAD) X(MCL) X(MCLI) X(MEQ) X(ALOC) \
    X(FLAG)

// The ops that choose the next one.
#define JUMP_OPS(X) X(BRANCH) X(GOTO) X(LINK) X(JAL) X(BRANCH_FROM_START) X(JMP) X(LAST_BRANCH)

// What can end a pair: the kinds up to JAL, in their order.
#define PAIR_ENDS(X, first) \
    X(first, ADD) X(first, ADDI) X(first, EQ) X(first, LT) X(first, MOVE) X(first, MOVI) \
    X(first, LW) X(first, SW) X(first, COPY_WORD) X(first, COPY_PAIR) X(first, CFEI) \
    X(first, CFSI) X(first, PUSH) X(first, POP) X(first, BRANCH) X(first, GOTO) X(first, LINK) \
    X(first, JAL)

enum fast_kind {
#define X(name) FAST_##name,
    FUSED_OPS(X) JUMP_OPS(X) OTHER_OPS(X)
#undef X
    FAST_LEAVE,
    FAST_KIND_COUNT,
    FAST_PAIR_BEGINNINGS = FAST_BRANCH,
    FAST_PAIR_ENDINGS = FAST_JAL + 1,
};

// clang-format on

// Handlers are numbered: the kinds, then the one that sets $pc for an op that reads it, then pairs.
enum { HANDLER_WITH_PC = FAST_KIND_COUNT, HANDLER_FIRST_PAIR };

// In `kinds`, beside the kind.
enum { FAST_READS_PC = 0x80 };

// A cost has the gas in its upper half and the steps in its lower, so that one subtraction pays
// both.
enum { COST_GAS_SHIFT = 32, COST_LIMIT = 1 << 30 };

struct fast_op {
    uint16_t handler;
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

// While profiling, a jump leaves once it is taken, and sets `has_jumped`, so that what ran is
// always one straight stretch. Calls and computed jumps leave before they run.
void fast_translate(const struct vm *vm, struct code *code);
void fast_forget(struct code *code);
void fast_trap_changed(struct code *code, size_t index);

// Runs translated code that is mapped whole at `address`, from op `index` on, for at most `limit`
// steps. Returns how many it ran.
uint64_t fast_run(struct vm *vm, const struct code *code, uint64_t address, size_t index,
                  uint64_t limit);
