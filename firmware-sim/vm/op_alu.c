// Arithmetic on registers.
#include "firmware-sim/vm/alu.h"
#include "firmware-sim/vm/ops.h"

struct alu_result alu_power(uint64_t base, uint64_t exponent)
{
    if (base < 2)
        return alu_exact(exponent ? base : 1);
    uint64_t power = 1;
    // This overflows within 64 rounds.
    for (; exponent > 0; exponent--) {
        if (__builtin_mul_overflow(power, base, &power))
            return (struct alu_result){.overflow = 1};
    }
    return alu_exact(power);
}

struct alu_result alu_logarithm(uint64_t value, uint64_t base)
{
    if (value == 0 || base < 2)
        return (struct alu_result){.undefined = true};
    uint64_t logarithm = 0;
    for (; value >= base; value /= base)
        logarithm++;
    return alu_exact(logarithm);
}

struct alu_result alu_root(uint64_t value, uint64_t degree)
{
    if (degree == 0)
        return (struct alu_result){.undefined = true};
    uint64_t root = 0;
    for (uint64_t bit = UINT64_C(1) << (63 / degree); bit; bit >>= 1) {
        struct alu_result power = alu_power(root | bit, degree);
        if (!power.overflow && power.value <= value)
            root |= bit;
    }
    return alu_exact(root);
}

static enum panic_reason deliver(struct vm *vm, const struct operands *in, struct alu_result result)
{
    TRY(check_destination(in->instruction.a));
    TRY(vm_set_status(vm, result.overflow, result.undefined));
    vm->now.reg[in->instruction.a] = result.value;
    return PANIC_NONE;
}

enum panic_reason op_alu(struct vm *vm, const struct operands *in)
{
    return deliver(vm, in, alu(in->instruction.opcode, in->b, in->c));
}

enum panic_reason op_mldv(struct vm *vm, const struct operands *in)
{
    unsigned __int128 product = (unsigned __int128)in->b * in->c;
    return deliver(vm, in, alu_split(in->d ? product / in->d : product >> 64));
}

enum narrow_operation { NARROW_ADD, NARROW_SUB, NARROW_MUL, NARROW_EXP, NARROW_SLL, NARROW_XNOR };

// The operands fit in `bits`, and the caller cuts the value down to them.
static struct alu_result narrow(enum narrow_operation operation, unsigned bits, uint64_t b,
                                uint64_t c)
{
    struct alu_result result;
    switch (operation) {
    case NARROW_ADD:
    case NARROW_MUL:
        result = alu(operation == NARROW_ADD ? OP_ADD : OP_MUL, b, c);
        result.overflow = result.value >> bits;
        return result;
    case NARROW_SUB:
        return alu(OP_SUB, b, c);
    case NARROW_EXP:
        result = alu_power(b, c);
        return result.value >> bits ? (struct alu_result){.overflow = 1} : result;
    case NARROW_SLL:
        return alu(OP_SLL, b, c);
    default:
        return alu_exact(~(b ^ c));
    }
}

enum panic_reason op_niop(struct vm *vm, const struct operands *in)
{
    unsigned operation = in->instruction.imm & 15;
    unsigned bits = 8U << (in->instruction.imm >> 4);
    if (operation > NARROW_XNOR || bits > 32)
        return PANIC_INVALID_IMMEDIATE_VALUE;
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    struct alu_result result = narrow(operation, bits, in->b & mask, in->c & mask);
    result.value &= mask;
    return deliver(vm, in, result);
}

enum panic_reason op_noop(struct vm *vm, const struct operands *in G_GNUC_UNUSED)
{
    return vm_set_status(vm, 0, false);
}

enum panic_reason op_flag(struct vm *vm, const struct operands *in)
{
    return vm_set_flags(vm, in->a);
}
