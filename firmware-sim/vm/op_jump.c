// Jumps. A jump checks only that its target is in memory; the next fetch does the rest.
#include "common/bytes.h"
#include "firmware-sim/vm/jump.h"
#include "firmware-sim/vm/ops.h"

struct jump_form jump_form(struct instruction jump)
{
    switch (jump.opcode) {
    case OP_JI:
    case OP_JMP:
        return (struct jump_form){REG_ONE, REG_ZERO, jump.a, JUMP_FROM_START};
    case OP_JMPF:
        return (struct jump_form){REG_ONE, REG_ZERO, jump.a, JUMP_FORWARD};
    case OP_JMPB:
        return (struct jump_form){REG_ONE, REG_ZERO, jump.a, JUMP_BACKWARD};
    case OP_JNZF:
        return (struct jump_form){jump.a, REG_ZERO, jump.b, JUMP_FORWARD};
    case OP_JNZB:
        return (struct jump_form){jump.a, REG_ZERO, jump.b, JUMP_BACKWARD};
    case OP_JNEF:
        return (struct jump_form){jump.a, jump.b, jump.c, JUMP_FORWARD};
    case OP_JNEB:
        return (struct jump_form){jump.a, jump.b, jump.c, JUMP_BACKWARD};
    default: // JNE, JNEI and JNZI, whose missing registers read as $zero
        return (struct jump_form){jump.a, jump.b, jump.c, JUMP_FROM_START};
    }
}

static bool has_at(const struct vm_code *code, size_t index, struct instruction instruction)
{
    return load_be32(code->bytes + index * INSTRUCTION_SIZE) == instruction_encode(instruction);
}

bool jump_ends_call(const struct vm_code *code, size_t index)
{
    enum { SHORTEST = 4, LONGEST = 5 }; // a far call loads its distance first
    uint8_t opcode = code->bytes[index * INSTRUCTION_SIZE];
    if (opcode != OP_JMPF && opcode != OP_JMPB)
        return false;
    for (uint32_t length = SHORTEST; length <= MIN(LONGEST, index + 1); length++) {
        size_t start = index + 1 - length;
        struct instruction sub;
        if (instruction_decode(load_be32(code->bytes + start * INSTRUCTION_SIZE), &sub) &&
            sub.opcode == OP_SUB && sub.b == REG_PC && sub.c == REG_IS &&
            has_at(code, start + 1, (struct instruction){OP_SRLI, sub.a, sub.a, .imm = 2}) &&
            has_at(code, start + 2, (struct instruction){OP_ADDI, sub.a, sub.a, .imm = length}))
            return true;
    }
    return false;
}

static enum panic_reason go_to(struct vm *vm, uint64_t address)
{
    vm->next_pc = address;
    return address < FUEL_MEMORY_SIZE ? PANIC_NONE : PANIC_MEMORY_OVERFLOW;
}

enum panic_reason op_jump(struct vm *vm, const struct operands *in)
{
    const uint64_t *reg = vm->now.reg;
    struct jump_form form = jump_form(in->instruction);
    if (reg[form.left] == reg[form.right])
        return PANIC_NONE;
    uint64_t instructions = saturating_add(reg[form.distance], in->instruction.imm);
    return go_to(vm, jump_address(form.origin, reg[REG_IS], reg[REG_PC], instructions));
}

enum panic_reason op_jal(struct vm *vm, const struct operands *in)
{
    if (in->instruction.a != REG_ZERO)
        TRY(vm_set_result(vm, in->instruction.a, vm->next_pc));
    // The target register may be the link that was just written.
    return go_to(vm, saturating_add(vm->now.reg[in->instruction.b], in->c * INSTRUCTION_SIZE));
}
