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

bool model_instruction_at(const struct model *model, uint64_t address, struct instruction *ret)
{
    return model->bytecode && address % INSTRUCTION_SIZE == 0 && model_row_at(model, address) &&
           instruction_decode(load_be32(model->bytecode + address), ret);
}

// The constant that the instruction puts in the scratch register, itself or from the data section.
static bool scratch_constant(const struct model *model, uint64_t address, uint64_t *value_ret)
{
    struct instruction load;
    if (!model_instruction_at(model, address, &load) || load.a != FORC_SCRATCH)
        return false;
    if (load.opcode == OP_MOVI) {
        *value_ret = load.imm;
        return true;
    }
    if (load.opcode != OP_LW || load.b != FORC_DATA_SECTION ||
        !code_hashed_size(model->bytecode, model->bytecode_size))
        return false;
    uint64_t at = load_be64(model->bytecode + DATA_OFFSET_AT) + load.imm * sizeof(uint64_t);
    if (at > model->bytecode_size - sizeof(uint64_t))
        return false;
    *value_ret = load_be64(model->bytecode + at);
    return true;
}

// The address that the instruction works out from $pc, into the scratch register.
static bool scratch_address(const struct model *model, uint64_t address, uint64_t *value_ret)
{
    struct instruction sum;
    if (!model_instruction_at(model, address, &sum) || sum.a != FORC_SCRATCH || sum.b != REG_PC)
        return false;
    uint64_t distance = sum.imm;
    bool has_immediate = sum.opcode == OP_ADDI || sum.opcode == OP_SUBI;
    bool has_register = (sum.opcode == OP_ADD || sum.opcode == OP_SUB) && sum.c == FORC_SCRATCH &&
                        scratch_constant(model, address - INSTRUCTION_SIZE, &distance);
    bool adds = sum.opcode == OP_ADD || sum.opcode == OP_ADDI;
    *value_ret = adds ? address + distance : address - distance;
    return has_immediate || has_register;
}

bool model_call_target(const struct model *model, uint32_t address, uint32_t *target_ret)
{
    struct instruction call;
    if (!model_instruction_at(model, address, &call) || call.opcode != OP_JAL || call.a == REG_ZERO)
        return false;
    uint64_t base = address;
    if (call.b != REG_PC &&
        !(call.b == FORC_SCRATCH && scratch_address(model, base - INSTRUCTION_SIZE, &base)))
        return false;
    uint64_t target = base + (uint64_t)call.imm * INSTRUCTION_SIZE;
    if (!model_row_at(model, target))
        return false;
    *target_ret = (uint32_t)target;
    return true;
}
