// Sums that overflow or are not defined.
#include "host/failure/vm_operands.h"

// An operation on B and C, and for some then on D.
struct arithmetic_operation {
    uint8_t opcode, twin; // the twin takes an immediate, or numbers of 256 bits in place of 128
    const char *sign, *second_sign;
};

static const struct arithmetic_operation operations[] = {
    {OP_ADD, OP_ADDI, "+", NULL},  {OP_SUB, OP_SUBI, "-", NULL},   {OP_MUL, OP_MULI, "*", NULL},
    {OP_DIV, OP_DIVI, "/", NULL},  {OP_MOD, OP_MODI, "%", NULL},   {OP_EXP, OP_EXPI, "**", NULL},
    {OP_MLDV, OP_MLDV, "*", "/"},  {OP_WDOP, OP_WQOP, NULL, NULL}, {OP_WDML, OP_WQML, "*", NULL},
    {OP_WDDV, OP_WQDV, "/", NULL}, {OP_WDMD, OP_WQMD, "*", "/"},   {OP_WDAM, OP_WQAM, "+", "%"},
    {OP_WDMM, OP_WQMM, "*", "%"},  {OP_NIOP, OP_NIOP, NULL, NULL},
};

// WDOP, WQOP and NIOP name their operation in the low bits of the immediate.
static const char *sign_in_immediate(struct instruction failing)
{
    static const char *const signs[] = {"+", "-", "*", "**"};
    return signs[failing.imm % G_N_ELEMENTS(signs)];
}

static unsigned bits_of(struct instruction failing)
{
    if (failing.opcode == OP_NIOP)
        return 8U << (failing.imm >> 4 & 3);
    return opcode_is_wide(failing.opcode) ? 8 * wide_operand_size(failing.opcode) : 64;
}

// NULL if it cannot be read.
static const char *number(const struct inquiry *inquiry, unsigned operand)
{
    struct instruction failing = inquiry->instruction;
    uint64_t word = inquiry_operand(inquiry, operand);
    if (opcode_is_wide(failing.opcode) && wide_operand_is_indirect(failing, operand))
        return inquiry_wide_number(inquiry, word, wide_operand_size(failing.opcode));
    if (bits_of(failing) < 64)
        word &= (UINT64_C(1) << bits_of(failing)) - 1;
    return arena_printf(inquiry->arena, "%" PRIu64, word);
}

static bool explain_operation(struct inquiry *inquiry, const struct arithmetic_operation *operation)
{
    const char *sign = operation->sign ?: sign_in_immediate(inquiry->instruction);
    const char *left = number(inquiry, OPERAND_B), *right = number(inquiry, OPERAND_C);
    const char *last = operation->second_sign ? number(inquiry, OPERAND_D) : "";
    if (!left || !right || !last)
        return false;
    // forc takes a remainder of wide numbers by adding 0 first.
    if (operation->opcode == OP_WDAM && g_str_equal(right, "0"))
        inquiry_say(inquiry, ": %s %% %s", left, last);
    else if (operation->second_sign)
        inquiry_say(inquiry, ": (%s %s %s) %s %s", left, sign, right, operation->second_sign, last);
    else
        inquiry_say(inquiry, ": %s %s %s", left, sign, right);
    if (inquiry->stop->panic_reason == PANIC_ARITHMETIC_ERROR)
        inquiry_say(inquiry, " is a division by zero");
    else if (g_str_equal(sign, "-"))
        inquiry_say(inquiry, " underflows: it is below zero");
    else
        inquiry_say(inquiry, " overflows u%u", bits_of(inquiry->instruction));
    return true;
}

bool explain_arithmetic(struct inquiry *inquiry)
{
    uint8_t opcode = inquiry->instruction.opcode;
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        if (opcode == operations[i].opcode || opcode == operations[i].twin)
            return explain_operation(inquiry, &operations[i]);
    }
    if (opcode != OP_MLOG && opcode != OP_MROO)
        return false;
    inquiry_say(inquiry,
                opcode == OP_MLOG ? ": the logarithm of %s to base %s is not defined"
                                  : ": the root of %s to degree %s is not defined",
                number(inquiry, OPERAND_B), number(inquiry, OPERAND_C));
    return true;
}
