// Evaluates conditions. Jumps only go forward, so the time taken is bounded by the code's length.
#include "agent/state.h"

struct machine {
    const struct fueldbg_agent *agent;
    const uint8_t *next;
    size_t left;
    size_t depth;
    uint64_t stack[FUELDBG_EXPRESSION_DEPTH];
};

// NULL if the code is too short.
static const uint8_t *take(struct machine *machine, size_t size)
{
    if (size > machine->left)
        return NULL;
    machine->left -= size;
    machine->next += size;
    return machine->next - size;
}

static bool push(struct machine *machine, uint64_t value)
{
    if (machine->depth == FUELDBG_EXPRESSION_DEPTH)
        return false;
    machine->stack[machine->depth++] = value;
    return true;
}

static bool push_bytes(struct machine *machine, const uint8_t *bytes, size_t size)
{
    if (!bytes || size > 8)
        return false;
    uint64_t value = 0;
    while (size--)
        value = value << 8 | *bytes++;
    return push(machine, value);
}

static bool push_read(struct machine *machine, uint32_t space, uint32_t address, uint32_t size)
{
    const struct fueldbg_config *config = &machine->agent->config;
    struct fueldbg_access access = {space, address, size, NULL, NULL};
    uint32_t offset = 0;
    if (space == FUELDBG_SPACE_STORAGE) {
        access.id = take(machine, FUELDBG_ID_SIZE);
        access.key = take(machine, FUELDBG_ID_SIZE);
        if (!access.key || !has_bit(config->features.readable, space))
            return false;
        offset = address; // a slot is read whole
    }
    struct fueldbg_bytes data;
    uint32_t status = config->callbacks.read(config->vm, &access, &data);
    if (status != FUELDBG_OK)
        return space == FUELDBG_SPACE_STORAGE && status == FUELDBG_ABSENT && push(machine, 0);
    return offset <= data.size && size <= data.size - offset &&
           push_bytes(machine, data.data + offset, size);
}

static bool apply(uint8_t op, uint64_t *left, uint64_t b)
{
    uint64_t a = *left;
    switch (op) {
    case FUELDBG_OP_ADD:
        a += b;
        break;
    case FUELDBG_OP_SUB:
        a -= b;
        break;
    case FUELDBG_OP_MUL:
        a *= b;
        break;
    case FUELDBG_OP_DIV:
    case FUELDBG_OP_MOD:
        if (b == 0)
            return false;
        a = op == FUELDBG_OP_DIV ? a / b : a % b;
        break;
    case FUELDBG_OP_AND:
        a &= b;
        break;
    case FUELDBG_OP_OR:
        a |= b;
        break;
    case FUELDBG_OP_XOR:
        a ^= b;
        break;
    case FUELDBG_OP_SHL:
        a = b < 64 ? a << b : 0;
        break;
    case FUELDBG_OP_SHR:
        a = b < 64 ? a >> b : 0;
        break;
    case FUELDBG_OP_EQ:
        a = a == b;
        break;
    case FUELDBG_OP_LT:
        a = a < b;
        break;
    case FUELDBG_OP_GT:
        a = a > b;
        break;
    default:
        return false;
    }
    *left = a;
    return true;
}

static bool run_op(struct machine *machine, uint8_t op)
{
    uint64_t *above = machine->stack + machine->depth;
    if (op >= FUELDBG_OP_ADD)
        return machine->depth-- >= 2 && apply(op, &above[-2], above[-1]);

    const uint8_t *operand = take(machine, op >= FUELDBG_OP_AND_THEN ? 2 : 1);
    if (!operand)
        return false;
    if (op == FUELDBG_OP_CONST)
        return push_bytes(machine, take(machine, *operand), *operand);
    if (op == FUELDBG_OP_REGISTER)
        return push_read(machine, FUELDBG_SPACE_REGISTERS, 8U * *operand, 8);
    if (op == FUELDBG_OP_PICK)
        return *operand < machine->depth && push(machine, above[-1 - *operand]);

    if (machine->depth == 0)
        return false;
    uint64_t top = above[-1];
    if (op >= FUELDBG_OP_AND_THEN && (top != 0) == (op == FUELDBG_OP_OR_ELSE))
        return take(machine, (size_t)operand[0] << 8 | operand[1]) != NULL;
    machine->depth--;
    if (op >= FUELDBG_OP_AND_THEN)
        return true;
    uint32_t space = op == FUELDBG_OP_LOAD ? FUELDBG_SPACE_MEMORY : FUELDBG_SPACE_STORAGE;
    return top <= UINT32_MAX && push_read(machine, space, (uint32_t)top, *operand);
}

enum condition_result fueldbg__evaluate(const struct fueldbg_agent *agent,
                                        const struct fueldbg_bytes *code)
{
    if (code->size == 0)
        return VERDICT_TRUE;
    struct machine machine;
    machine.agent = agent;
    machine.next = code->data;
    machine.left = code->size;
    machine.depth = 0;
    for (const uint8_t *op; (op = take(&machine, 1));) {
        if (!run_op(&machine, *op))
            return VERDICT_FAULT;
    }
    if (machine.depth == 0)
        return VERDICT_FAULT;
    return machine.stack[machine.depth - 1] ? VERDICT_TRUE : VERDICT_FALSE;
}
