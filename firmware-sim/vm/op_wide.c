// Arithmetic on 128-bit and 256-bit integers in memory.
#include <gmp.h>

#include "firmware-sim/vm/alu.h"
#include "firmware-sim/vm/ops.h"

G_STATIC_ASSERT(GMP_NUMB_BITS == 64);

enum { MAX_LIMBS = 4 };

// Bits of the immediate.
enum { MODE_MASK = 7, RESERVED_BITS = 24, LEFT_INDIRECT = 16, RIGHT_INDIRECT = 32 };

enum wide_comparison { EQUAL, NOT_EQUAL, LESS, GREATER, LESS_EQUAL, GREATER_EQUAL, LEADING_ZEROS };
enum wide_operation { ADD, SUBTRACT, NOT, OR, XOR, AND, SHIFT_LEFT, SHIFT_RIGHT };

// The least significant limb is first. There is room for a product, and unused limbs are zero.
struct wide {
    mp_limb_t limb[2 * MAX_LIMBS];
};

// Each 128-bit opcode is even, and its 256-bit twin follows it.
static mp_size_t limb_count(const struct operands *in)
{
    return in->instruction.opcode % 2 ? MAX_LIMBS : MAX_LIMBS / 2;
}

static mp_size_t significant_limbs(const struct wide *value, mp_size_t count)
{
    while (count > 0 && value->limb[count - 1] == 0)
        count--;
    return count;
}

static inline enum panic_reason load(const struct vm *vm, uint64_t operand, bool indirect,
                                     mp_size_t count, struct wide *ret)
{
    *ret = (struct wide){{operand}};
    if (!indirect)
        return PANIC_NONE;
    TRY(vm_check_read(vm, operand, 8 * (uint64_t)count));
    for (mp_size_t i = 0; i < count; i++)
        ret->limb[i] = load_big_endian(vm->memory + operand + 8 * (count - 1 - i), 8);
    return PANIC_NONE;
}

static inline enum panic_reason load_pair(const struct vm *vm, const struct operands *in,
                                          uint32_t indirect, struct wide *left, struct wide *right)
{
    TRY(load(vm, in->b, indirect & LEFT_INDIRECT, limb_count(in), left));
    return load(vm, in->c, indirect & RIGHT_INDIRECT, limb_count(in), right);
}

// The result has overflowed if it has more limbs than the operands.
static enum panic_reason deliver(struct vm *vm, const struct operands *in,
                                 const struct wide *result, bool undefined)
{
    mp_size_t count = limb_count(in);
    uint64_t size = 8 * (uint64_t)count;
    TRY(vm_set_status(vm, significant_limbs(result, 2 * count) > count, undefined));
    TRY(vm_check_write(vm, in->a, size));
    uint8_t *to = vm_modify(vm, in->a, size);
    for (mp_size_t i = 0; i < count; i++)
        store_big_endian(to + 8 * (count - 1 - i), result->limb[i], 8);
    return PANIC_NONE;
}

// False if the divisor is zero, and then both results are.
static bool divide(const struct wide *dividend, const struct wide *divisor, struct wide *quotient,
                   struct wide *remainder)
{
    mp_size_t dividend_count = significant_limbs(dividend, G_N_ELEMENTS(dividend->limb));
    mp_size_t divisor_count = significant_limbs(divisor, MAX_LIMBS);
    *quotient = *remainder = (struct wide){0};
    if (divisor_count > 0)
        mpn_tdiv_qr(quotient->limb, remainder->limb, 0, dividend->limb,
                    MAX(dividend_count, divisor_count), divisor->limb, divisor_count);
    return divisor_count > 0;
}

static uint64_t leading_zeros(const struct wide *value, mp_size_t count)
{
    mp_size_t used = significant_limbs(value, count);
    return (uint64_t)(64 * (count - used) + (used ? __builtin_clzll(value->limb[used - 1]) : 0));
}

enum panic_reason op_wide_compare(struct vm *vm, const struct operands *in)
{
    uint32_t imm = in->instruction.imm;
    unsigned mode = imm & MODE_MASK;
    if (imm & RESERVED_BITS || mode > LEADING_ZEROS)
        return PANIC_INVALID_IMMEDIATE_VALUE;
    TRY(check_destination(in->instruction.a));
    struct wide left, right;
    TRY(load_pair(vm, in, imm | LEFT_INDIRECT, &left, &right));
    int order = mpn_cmp(left.limb, right.limb, limb_count(in));
    const bool holds[] = {
        [EQUAL] = order == 0,
        [NOT_EQUAL] = order != 0,
        [LESS] = order<0, [GREATER] = order> 0,
        [LESS_EQUAL] = order <= 0,
        [GREATER_EQUAL] = order >= 0,
    };
    vm->now.reg[in->instruction.a] =
        mode == LEADING_ZEROS ? leading_zeros(&left, limb_count(in)) : holds[mode];
    return vm_set_status(vm, 0, false);
}

static void shift(struct wide *result, const struct wide *value, const struct wide *distance,
                  mp_size_t count, bool left)
{
    if (significant_limbs(distance, count) > 1 || distance->limb[0] >= 64 * (uint64_t)count)
        return;
    mp_size_t limbs = (mp_size_t)(distance->limb[0] / 64);
    unsigned bits = distance->limb[0] % 64;
    mp_limb_t *to = result->limb + (left ? limbs : 0);
    const mp_limb_t *from = value->limb + (left ? 0 : limbs);
    if (bits == 0)
        mpn_copyi(to, from, count - limbs);
    else if (left)
        mpn_lshift(to, from, count - limbs, bits);
    else
        mpn_rshift(to, from, count - limbs, bits);
}

enum panic_reason op_wide_misc(struct vm *vm, const struct operands *in)
{
    uint32_t imm = in->instruction.imm;
    if (imm & RESERVED_BITS)
        return PANIC_INVALID_IMMEDIATE_VALUE;
    struct wide left, right, result = {0};
    TRY(load_pair(vm, in, imm | LEFT_INDIRECT, &left, &right));
    mp_size_t count = limb_count(in);
    switch (imm & MODE_MASK) {
    case ADD:
        result.limb[count] = mpn_add_n(result.limb, left.limb, right.limb, count);
        break;
    case SUBTRACT:
        result.limb[count] = mpn_sub_n(result.limb, left.limb, right.limb, count);
        break;
    case NOT:
        mpn_com(result.limb, left.limb, count);
        break;
    case OR:
        mpn_ior_n(result.limb, left.limb, right.limb, count);
        break;
    case XOR:
        mpn_xor_n(result.limb, left.limb, right.limb, count);
        break;
    case AND:
        mpn_and_n(result.limb, left.limb, right.limb, count);
        break;
    default:
        shift(&result, &left, &right, count, (imm & MODE_MASK) == SHIFT_LEFT);
    }
    return deliver(vm, in, &result, false);
}

enum panic_reason op_wide_multiply(struct vm *vm, const struct operands *in)
{
    if (in->instruction.imm % LEFT_INDIRECT)
        return PANIC_INVALID_IMMEDIATE_VALUE;
    struct wide left, right, product = {0};
    TRY(load_pair(vm, in, in->instruction.imm, &left, &right));
    mpn_mul_n(product.limb, left.limb, right.limb, limb_count(in));
    return deliver(vm, in, &product, false);
}

enum panic_reason op_wide_divide(struct vm *vm, const struct operands *in)
{
    if (in->instruction.imm % RIGHT_INDIRECT)
        return PANIC_INVALID_IMMEDIATE_VALUE;
    struct wide left, right, quotient, remainder;
    TRY(load_pair(vm, in, in->instruction.imm | LEFT_INDIRECT, &left, &right));
    bool defined = divide(&left, &right, &quotient, &remainder);
    return deliver(vm, in, &quotient, !defined);
}

// Multiply and divide, add and reduce, or multiply and reduce.
enum panic_reason op_wide_ternary(struct vm *vm, const struct operands *in)
{
    uint8_t opcode = in->instruction.opcode & ~1U;
    mp_size_t count = limb_count(in);
    struct wide left, right, divisor, dividend = {0}, quotient, remainder;
    TRY(load_pair(vm, in, LEFT_INDIRECT | RIGHT_INDIRECT, &left, &right));
    TRY(load(vm, in->d, true, count, &divisor));
    if (opcode == OP_WDAM)
        dividend.limb[count] = mpn_add_n(dividend.limb, left.limb, right.limb, count);
    else
        mpn_mul_n(dividend.limb, left.limb, right.limb, count);
    bool defined = divide(&dividend, &divisor, &quotient, &remainder);
    if (opcode != OP_WDMD)
        return deliver(vm, in, &remainder, !defined);
    if (!defined)
        mpn_copyi(quotient.limb, dividend.limb + count, count);
    return deliver(vm, in, &quotient, false);
}
