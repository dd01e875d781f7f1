// Follows constants and addresses in the frame through the registers of one function.
#include "common/bytes.h"
#include "host/forc/join/evidence.h"

struct known_registers {
    struct known at[REG_COUNT];
};

struct observer {
    const struct join *join;
    struct known_registers registers;
    GHashTable *at_targets; // from the index of a jump's target to the registers at that jump
};

static struct known data_word(const struct join *join, const struct instruction *load)
{
    uint64_t at = (uint64_t)join->assembly.instruction_count * INSTRUCTION_SIZE + load->imm * 8ULL;
    bool is_word = load->opcode == OP_LW && load->b == join->conventions->registers->data_section &&
                   at + 8 <= join->bytecode_size;
    return is_word ? known_number(load_be64(join->bytecode + at)) : (struct known){0};
}

static struct known result_of(const struct observer *observer, const struct instruction *decoded)
{
    const struct known *registers = observer->registers.at;
    switch (decoded->opcode) {
    case OP_MOVI:
        return known_number(decoded->imm);
    case OP_MOVE:
        return registers[decoded->b];
    case OP_ADDI:
        return known_sum(registers[decoded->b], known_number(decoded->imm));
    case OP_ADD:
        return known_sum(registers[decoded->b], registers[decoded->c]);
    default:
        return data_word(observer->join, decoded);
    }
}

static struct known address_of(struct known base, const struct instruction *access)
{
    bool is_word = access->opcode == OP_LW || access->opcode == OP_SW;
    return known_sum(base, known_number(access->imm * (is_word ? 8ULL : 1)));
}

static void find_keys(const struct observer *observer, const struct asm_instruction *instruction,
                      struct known *keys)
{
    const struct instruction *decoded = &instruction->decoded;
    const struct known *registers = observer->registers.at;
    struct known result = result_of(observer, decoded);
    switch (instruction->role) {
    case ASM_ELEMENT:
        keys[0] = result;
        if (decoded->opcode == OP_ADDI)
            keys[1] = known_number(decoded->imm);
        break;
    case ASM_LOAD:
        if (decoded->opcode != OP_MOVI)
            keys[0] = address_of(registers[decoded->b], decoded);
        break;
    case ASM_STORE:
        keys[0] = address_of(registers[decoded->a], decoded);
        keys[1] = registers[decoded->b];
        break;
    case ASM_COPY:
        keys[0] = registers[decoded->a];
        keys[1] = registers[decoded->b];
        keys[2] = decoded->opcode == OP_MCPI ? known_number(decoded->imm) : registers[decoded->c];
        break;
    case ASM_ARGUMENT:
    case ASM_CALL:
    case ASM_CALL_RESULT:
        keys[0] = known_number(instruction->callee);
        keys[1] = known_number(instruction->argument);
        keys[2] = result;
        break;
    default:
        keys[0] = result;
    }
}

static void set_register(struct observer *observer, uint8_t number, struct known value)
{
    if (number >= REG_FIRST_WRITABLE && number != observer->join->conventions->registers->locals)
        observer->registers.at[number] = value;
}

static void forget_unsaved(struct observer *observer)
{
    uint64_t kept = registers_kept_by_callee(observer->join->conventions->registers);
    for (unsigned number = REG_FIRST_WRITABLE; number < REG_COUNT; number++)
        if (!(kept >> number & 1))
            observer->registers.at[number] = (struct known){0};
}

static void execute(struct observer *observer, const struct instruction *decoded)
{
    switch (decoded->opcode) {
    case OP_SW:
    case OP_SB:
    case OP_MCP:
    case OP_MCPI:
    case OP_MCL:
    case OP_MCLI:
    case OP_JMPF:
    case OP_JMPB:
    case OP_JNZF:
    case OP_JNZB:
        break;
    case OP_SCWQ:
    case OP_SRW:
    case OP_SRWQ:
    case OP_SWW:
    case OP_SWWQ:
        set_register(observer, decoded->b, (struct known){0});
        set_register(observer, decoded->a, (struct known){0});
        break;
    default:
        set_register(observer, decoded->a, result_of(observer, decoded));
    }
}

// What the IR knows of a value holds on every path, so any one path into a block will do. Code
// that follows a jump, a return or a revert is only reached by a jump.
static void follow_jumps(struct observer *observer, uint32_t index)
{
    const struct asm_instruction *instruction = &observer->join->assembly.instructions[index];
    const struct instruction *decoded = &instruction->decoded;
    // A far jump has its distance in a register.
    struct known far = observer->registers.at[decoded->opcode == OP_JMPF ? decoded->a : decoded->b];
    if ((decoded->opcode == OP_JMPF || decoded->opcode == OP_JNZF) && far.kind == KNOWN_NUMBER &&
        !instruction->is_call)
        g_hash_table_insert(observer->at_targets,
                            GUINT_TO_POINTER(index + 1 + far.number + decoded->imm),
                            g_memdup2(&observer->registers, sizeof observer->registers));
    const struct known_registers *saved =
        g_hash_table_lookup(observer->at_targets, GUINT_TO_POINTER(index + 1));
    if (saved) {
        observer->registers = *saved;
        g_hash_table_remove(observer->at_targets, GUINT_TO_POINTER(index + 1));
    }
}

static bool has_own_origin(enum asm_role role)
{
    return role != ASM_OUTSIDE && role != ASM_PROLOGUE && role != ASM_EPILOGUE &&
           role != ASM_LEADS && role != ASM_FOLLOWS;
}

void evidence_observe(const struct join *join, const struct asm_function *function,
                      GArray *observations)
{
    g_autoptr(GHashTable) at_targets = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct observer observer = {.join = join, .at_targets = at_targets};
    observer.registers.at[REG_ZERO] = known_number(0);
    observer.registers.at[REG_ONE] = known_number(1);
    observer.registers.at[join->conventions->registers->locals] =
        (struct known){KNOWN_FRAME_OFFSET, 0};
    for (uint32_t index = function->first; index < function->end; index++) {
        const struct asm_instruction *instruction = &join->assembly.instructions[index];
        if (has_own_origin(instruction->role)) {
            uint8_t opcode = instruction->is_data_load ? OP_MOVE : instruction->decoded.opcode;
            struct observation seen = {{.role = instruction->role,
                                        .opcode = asm_general_opcode(opcode),
                                        .span = join->map.spans[index]},
                                       index};
            find_keys(&observer, instruction, seen.evidence.keys);
            g_array_append_val(observations, seen);
        }
        if (instruction->is_call)
            forget_unsaved(&observer);
        else
            execute(&observer, &instruction->decoded);
        follow_jumps(&observer, index);
    }
}
