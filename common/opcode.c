#include "common/opcode.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND_BITS = 24, REGISTER_BITS = 6 };

static const struct opcode_info opcodes[256] = {
#define X(mnemonic, number, registers, has_immediate)                                              \
    [number] = {#mnemonic, registers, has_immediate},
    OPCODES(X)
#undef X
};

static const char register_names[REG_COUNT][5] = {
    "zero", "one",  "of",   "pc",  "ssp", "sp",  "fp",  "hp",  "err", "ggas", "cgas", "bal", "is",
    "ret",  "retl", "flag", "r16", "r17", "r18", "r19", "r20", "r21", "r22",  "r23",  "r24", "r25",
    "r26",  "r27",  "r28",  "r29", "r30", "r31", "r32", "r33", "r34", "r35",  "r36",  "r37", "r38",
    "r39",  "r40",  "r41",  "r42", "r43", "r44", "r45", "r46", "r47", "r48",  "r49",  "r50", "r51",
    "r52",  "r53",  "r54",  "r55", "r56", "r57", "r58", "r59", "r60", "r61",  "r62",  "r63",
};

const struct opcode_info *opcode_info(uint8_t opcode)
{
    return opcodes[opcode].mnemonic ? &opcodes[opcode] : NULL;
}

bool instruction_decode(uint32_t word, struct instruction *ret)
{
    const struct opcode_info *info = &opcodes[word >> OPERAND_BITS];
    uint32_t rest = word & ((1U << (OPERAND_BITS - REGISTER_BITS * info->registers)) - 1);
    if (!info->mnemonic || (rest && !info->has_immediate))
        return false;
    uint32_t registers = word - rest;
    *ret = (struct instruction){
        .opcode = (uint8_t)(word >> OPERAND_BITS),
        .a = registers >> 18 & 63,
        .b = registers >> 12 & 63,
        .c = registers >> 6 & 63,
        .d = registers & 63,
        .imm = rest,
    };
    return true;
}

uint32_t instruction_encode(struct instruction instruction)
{
    return (uint32_t)instruction.opcode << OPERAND_BITS | (uint32_t)instruction.a << 18 |
           (uint32_t)instruction.b << 12 | (uint32_t)instruction.c << 6 | instruction.d |
           instruction.imm;
}

void instruction_format(uint32_t word, char text[INSTRUCTION_TEXT_SIZE])
{
    struct instruction instruction;
    if (!instruction_decode(word, &instruction)) {
        (void)snprintf(text, INSTRUCTION_TEXT_SIZE, ".word 0x%08" PRIx32, word);
        return;
    }
    const struct opcode_info *info = &opcodes[instruction.opcode];
    char *end = text;
    for (const char *letter = info->mnemonic; *letter; letter++)
        *end++ = (char)tolower(*letter);
    *end = '\0';
    for (unsigned i = 1; i <= info->registers; i++)
        end = stpcpy(stpcpy(end, " $"),
                     register_names[word >> (OPERAND_BITS - REGISTER_BITS * i) & 63]);
    if (info->has_immediate)
        (void)snprintf(end, INSTRUCTION_TEXT_SIZE - (size_t)(end - text), " %" PRIu32,
                       instruction.imm);
}

bool opcode_is_conditional_jump(uint8_t opcode)
{
    return opcode == OP_JNE || opcode == OP_JNEI || opcode == OP_JNZI ||
           (opcode >= OP_JNZF && opcode <= OP_JNEB);
}

bool opcode_is_jump(uint8_t opcode)
{
    return opcode_is_conditional_jump(opcode) || opcode == OP_JI || opcode == OP_JMP ||
           opcode == OP_JMPF || opcode == OP_JMPB || opcode == OP_JAL;
}

// The register that a jump adds to its immediate.
static uint8_t distance_register(struct instruction jump)
{
    switch (jump.opcode) {
    case OP_JMP:
    case OP_JMPF:
    case OP_JMPB:
        return jump.a;
    case OP_JNZF:
    case OP_JNZB:
        return jump.b;
    default:
        return jump.c;
    }
}

bool instruction_jump_target(struct instruction jump, uint64_t offset, uint64_t *ret)
{
    uint64_t distance = (uint64_t)jump.imm * INSTRUCTION_SIZE;
    if (distance_register(jump) != REG_ZERO)
        return false;
    switch (jump.opcode) {
    case OP_JI:
    case OP_JMP:
    case OP_JNE:
    case OP_JNEI:
    case OP_JNZI:
        *ret = distance;
        return true;
    case OP_JMPF:
    case OP_JNZF:
    case OP_JNEF:
        *ret = offset + distance + INSTRUCTION_SIZE;
        return true;
    case OP_JMPB:
    case OP_JNZB:
    case OP_JNEB:
        if (offset < distance + INSTRUCTION_SIZE)
            return false;
        *ret = offset - distance - INSTRUCTION_SIZE;
        return true;
    case OP_JAL:
        if (jump.b != REG_PC && jump.b != REG_IS)
            return false;
        *ret = (jump.b == REG_PC ? offset : 0) + distance;
        return true;
    default:
        return false;
    }
}

const char *register_name(unsigned number)
{
    return register_names[number];
}

int register_from_name(const char *name)
{
    name += *name == '$';
    for (int number = 0; number < REG_COUNT; number++) {
        if (*name == *register_names[number] && strcmp(name, register_names[number]) == 0)
            return number;
    }
    if (name[0] != 'r' || !isdigit((unsigned char)name[1]))
        return -1;
    char *end;
    unsigned long number = strtoul(name + 1, &end, 10);
    return *end == '\0' && number < REG_COUNT ? (int)number : -1;
}
