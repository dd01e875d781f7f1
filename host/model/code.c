#include "host/model/code.h"

#include <nettle/sha2.h>
#include <string.h>

#include "common/bytes.h"

enum { DATA_OFFSET_AT = 8, CONFIGURABLES_OFFSET_AT = 16, OLD_PRELUDE_OFFSETS_END = 16 };

// A prelude jumps over its offsets from its first or second word: one offset, or two.
static uint64_t prelude_offsets_end(const uint8_t *code)
{
    for (uint64_t at = 0; at < DATA_OFFSET_AT; at += INSTRUCTION_SIZE) {
        struct instruction jump;
        uint64_t target = 0;
        if (instruction_decode(load_be32(code + at), &jump) &&
            (jump.opcode == OP_JMPF || jump.opcode == OP_JI) &&
            instruction_jump_target(jump, at, &target))
            return target;
    }
    return 0;
}

uint64_t code_hashed_size(const uint8_t *code, size_t size)
{
    if (size < CONFIGURABLES_OFFSET_AT + sizeof(uint64_t))
        return 0;
    uint64_t end = prelude_offsets_end(code);
    if (end != OLD_PRELUDE_OFFSETS_END && end != CONFIGURABLES_OFFSET_AT + sizeof(uint64_t))
        return 0;
    uint64_t offset = load_be64(code + end - sizeof(uint64_t));
    return offset > end && offset <= FUEL_MEMORY_SIZE ? offset : 0;
}

size_t code_instructions_end(const uint8_t *code, size_t size)
{
    return code_hashed_size(code, size) ? MIN(size, load_be64(code + DATA_OFFSET_AT)) : size;
}

void code_hash(const uint8_t *code, size_t size, uint8_t hash_ret[MODEL_HASH_SIZE])
{
    size_t covered = code_hashed_size(code, size);
    if (covered == 0 || covered > size) {
        for (covered = size; covered > 0 && code[covered - 1] == 0;)
            covered--;
    }
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, covered, code);
    sha256_digest(&hash, MODEL_HASH_SIZE, hash_ret);
}

bool model_matches_code(const struct model *model, const uint8_t *code, size_t size)
{
    uint8_t hash[MODEL_HASH_SIZE];
    code_hash(code, size, hash);
    return memcmp(hash, model->code_hash, sizeof hash) == 0;
}

// Its opcode is 0 if there is none.
static struct instruction instruction_at(const uint8_t *code, size_t size, uint64_t address)
{
    struct instruction it;
    bool is_valid = address < size && size - address >= INSTRUCTION_SIZE &&
                    instruction_decode(load_be32(code + address), &it);
    return is_valid ? it : (struct instruction){0};
}

bool code_is_call(const struct conventions *conventions, const uint8_t *code, size_t size,
                  uint64_t address)
{
    struct instruction jump = instruction_at(code, size, address);
    if (conventions->calls == CALLS_BY_JAL)
        return jump.opcode == OP_JAL && jump.a != REG_ZERO;
    if (jump.opcode != OP_JMPF && jump.opcode != OP_JMPB)
        return false;
    // The last step to the return address is an ADDI. A far jump then loads its distance.
    uint64_t back = jump.a == REG_ZERO ? INSTRUCTION_SIZE : 2 * INSTRUCTION_SIZE;
    struct instruction sum = instruction_at(code, size, address - back);
    uint8_t return_address = conventions->registers->return_address;
    return sum.opcode == OP_ADDI && sum.a == return_address && sum.b == return_address;
}

bool instruction_is_return(const struct conventions *conventions, struct instruction instruction)
{
    uint8_t return_address = conventions->registers->return_address;
    if (conventions->calls == CALLS_BY_JUMP)
        return instruction.opcode == OP_JMP && instruction.a == return_address;
    return instruction.opcode == OP_JAL && instruction.a == REG_ZERO &&
           instruction.b == return_address;
}

uint64_t call_of_return_address(const struct conventions *conventions, uint64_t value,
                                uint64_t instruction_start)
{
    uint64_t next =
        conventions->calls == CALLS_BY_JUMP ? instruction_start + value * INSTRUCTION_SIZE : value;
    return next - INSTRUCTION_SIZE;
}

struct forc_signs code_signs(const uint8_t *code, size_t size)
{
    if (!code_hashed_size(code, size))
        return (struct forc_signs){0};
    // Two instructions follow the offsets, and find the data section.
    struct forc_signs signs = {.prelude_size =
                                   (uint32_t)prelude_offsets_end(code) + 2 * INSTRUCTION_SIZE};
    const struct conventions *styles[] = {conventions_of_release(0), conventions_latest()};
    size_t end = code_instructions_end(code, size);
    for (uint64_t at = signs.prelude_size; at < end && !signs.calls; at += INSTRUCTION_SIZE) {
        for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
            // An asm block may hold a JAL of its own, but cannot name forc's register.
            struct instruction it = instruction_at(code, size, at);
            if (code_is_call(styles[i], code, size, at) &&
                (it.opcode != OP_JAL || it.a == styles[i]->registers->return_address))
                signs.calls = styles[i]->calls;
        }
    }
    return signs;
}

const struct conventions *code_conventions(const uint8_t *code, size_t size)
{
    struct forc_signs signs = code_signs(code, size);
    return conventions_choose(&signs);
}

bool model_instruction_at(const struct model *model, uint64_t address, struct instruction *ret)
{
    return model->bytecode && address % INSTRUCTION_SIZE == 0 && model_row_at(model, address) &&
           instruction_decode(load_be32(model->bytecode + address), ret);
}

// The constant that the instruction puts in the scratch register, itself or from the data section.
static bool scratch_constant(const struct register_roles *roles, const uint8_t *code, size_t size,
                             uint64_t address, uint64_t *value_ret)
{
    struct instruction load = instruction_at(code, size, address);
    if (load.a != roles->scratch)
        return false;
    if (load.opcode == OP_MOVI) {
        *value_ret = load.imm;
        return true;
    }
    if (load.opcode != OP_LW || load.b != roles->data_section || !code_hashed_size(code, size))
        return false;
    uint64_t at = load_be64(code + DATA_OFFSET_AT) + load.imm * sizeof(uint64_t);
    if (at > size - sizeof(uint64_t))
        return false;
    *value_ret = load_be64(code + at);
    return true;
}

bool code_jump_target(const struct conventions *conventions, const uint8_t *code, size_t size,
                      uint64_t address, uint64_t *target_ret)
{
    struct instruction jump = instruction_at(code, size, address);
    bool is_plain = jump.opcode == OP_JMPF || jump.opcode == OP_JMPB;
    uint8_t *distance = is_plain ? &jump.a : &jump.b;
    uint64_t far;
    if ((is_plain || jump.opcode == OP_JNZF || jump.opcode == OP_JNZB) &&
        *distance == conventions->registers->scratch &&
        scratch_constant(conventions->registers, code, size, address - INSTRUCTION_SIZE, &far) &&
        far < size) {
        *distance = REG_ZERO;
        jump.imm += (uint32_t)far;
    }
    return instruction_jump_target(jump, address, target_ret);
}

// The address that the instruction works out from $pc, into the scratch register.
static bool scratch_address(const struct model *model, uint64_t address, uint64_t *value_ret)
{
    uint8_t scratch = model->conventions->registers->scratch;
    struct instruction sum;
    if (!model_instruction_at(model, address, &sum) || sum.a != scratch || sum.b != REG_PC)
        return false;
    uint64_t distance = sum.imm;
    bool has_immediate = sum.opcode == OP_ADDI || sum.opcode == OP_SUBI;
    bool has_register =
        (sum.opcode == OP_ADD || sum.opcode == OP_SUB) && sum.c == scratch &&
        scratch_constant(model->conventions->registers, model->bytecode, model->bytecode_size,
                         address - INSTRUCTION_SIZE, &distance);
    bool adds = sum.opcode == OP_ADD || sum.opcode == OP_ADDI;
    *value_ret = adds ? address + distance : address - distance;
    return has_immediate || has_register;
}

bool model_is_call(const struct model *model, uint64_t address)
{
    struct instruction it;
    return model_instruction_at(model, address, &it) &&
           (it.opcode == OP_CALL ||
            code_is_call(model->conventions, model->bytecode, model->bytecode_size, address));
}

bool model_jump_target(const struct model *model, uint64_t address, uint64_t *target_ret)
{
    return model->bytecode && code_jump_target(model->conventions, model->bytecode,
                                               model->bytecode_size, address, target_ret);
}

// A far call has its target, or its distance, in the scratch register.
static bool find_target(const struct model *model, uint64_t address, struct instruction call,
                        uint64_t *target_ret)
{
    if (call.opcode != OP_JAL)
        return model_jump_target(model, address, target_ret);
    uint64_t far = address;
    bool is_known = call.b == REG_PC || (call.b == model->conventions->registers->scratch &&
                                         scratch_address(model, address - INSTRUCTION_SIZE, &far));
    *target_ret = far + (uint64_t)call.imm * INSTRUCTION_SIZE;
    return is_known;
}

bool model_call_target(const struct model *model, uint32_t address, uint32_t *target_ret)
{
    struct instruction call;
    uint64_t target;
    if (!model_instruction_at(model, address, &call) ||
        !code_is_call(model->conventions, model->bytecode, model->bytecode_size, address) ||
        !find_target(model, address, call, &target) || !model_row_at(model, target))
        return false;
    *target_ret = (uint32_t)target;
    return true;
}
