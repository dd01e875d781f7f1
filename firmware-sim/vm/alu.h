// The 64-bit arithmetic. With a constant opcode, alu() folds to that one operation.
#pragma once

#include "firmware-sim/vm/machine.h"

struct alu_result {
    uint64_t value;
    uint64_t overflow; // for $of
    bool undefined;    // for $err
};

struct alu_result alu_power(uint64_t base, uint64_t exponent);
struct alu_result alu_logarithm(uint64_t value, uint64_t base);
struct alu_result alu_root(uint64_t value, uint64_t degree);

static inline struct alu_result alu_exact(uint64_t value)
{
    return (struct alu_result){.value = value};
}

static inline struct alu_result alu_split(unsigned __int128 value)
{
    return (struct alu_result){.value = (uint64_t)value, .overflow = (uint64_t)(value >> 64)};
}

G_ALWAYS_INLINE static inline struct alu_result alu(uint8_t opcode, uint64_t b, uint64_t c)
{
    const struct alu_result undefined = {.undefined = true};
    uint64_t value;
    bool carry;
    switch (opcode) {
    case OP_ADD:
    case OP_ADDI:
        carry = __builtin_add_overflow(b, c, &value);
        return (struct alu_result){.value = value, .overflow = carry};
    case OP_SUB:
    case OP_SUBI:
        return (struct alu_result){.value = b - c, .overflow = b < c ? UINT64_MAX : 0};
    case OP_MUL:
    case OP_MULI:
        return alu_split((unsigned __int128)b * c);
    case OP_DIV:
    case OP_DIVI:
        return c ? alu_exact(b / c) : undefined;
    case OP_MOD:
    case OP_MODI:
        return c ? alu_exact(b % c) : undefined;
    case OP_AND:
    case OP_ANDI:
        return alu_exact(b & c);
    case OP_OR:
    case OP_ORI:
        return alu_exact(b | c);
    case OP_XOR:
    case OP_XORI:
        return alu_exact(b ^ c);
    case OP_SLL:
    case OP_SLLI:
        return alu_exact(c < 64 ? b << c : 0);
    case OP_SRL:
    case OP_SRLI:
        return alu_exact(c < 64 ? b >> c : 0);
    case OP_EQ:
        return alu_exact(b == c);
    case OP_GT:
        return alu_exact(b > c);
    case OP_LT:
        return alu_exact(b < c);
    case OP_NOT:
        return alu_exact(~b);
    case OP_EXP:
    case OP_EXPI:
        return alu_power(b, c);
    case OP_MLOG:
        return alu_logarithm(b, c);
    case OP_MROO:
        return alu_root(b, c);
    default: // MOVE and MOVI
        return alu_exact(b);
    }
}

// Sets $of and $err, or panics if the flags do not allow what went wrong.
static inline enum panic_reason vm_set_status(struct vm *vm, uint64_t overflow, bool undefined)
{
    uint64_t *reg = vm->now.reg;
    if (overflow && !(reg[REG_FLAG] & FLAG_WRAPPING))
        return PANIC_ARITHMETIC_OVERFLOW;
    if (undefined && !(reg[REG_FLAG] & FLAG_UNSAFE_MATH))
        return PANIC_ARITHMETIC_ERROR;
    reg[REG_OF] = overflow;
    reg[REG_ERROR] = undefined;
    return PANIC_NONE;
}

static inline enum panic_reason vm_set_flags(struct vm *vm, uint64_t flags)
{
    if (flags > (FLAG_UNSAFE_MATH | FLAG_WRAPPING))
        return PANIC_INVALID_FLAGS;
    vm->now.reg[REG_FLAG] = flags;
    return PANIC_NONE;
}
