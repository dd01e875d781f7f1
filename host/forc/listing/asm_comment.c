#include "host/forc/listing/asm_comment.h"

#include "host/forc/listing/scan.h"

// The first that matches counts. No prefix can open a line of an asm block, whose comment is its
// source text.
static const struct {
    const char *prefix;
    enum asm_role role;
} roles[] = {
    {"get offset to local", ASM_LOCAL},
    {"copy memory", ASM_COPY},
    {"load word", ASM_LOAD},
    {"load byte", ASM_LOAD},
    {"store word initializer", ASM_PROLOGUE},
    {"store byte initializer", ASM_PROLOGUE},
    {"store word", ASM_STORE},
    {"store byte", ASM_STORE},
    {"initialize constant", ASM_CONSTANT},
    {"load constant", ASM_CONSTANT},
    {"get offset to aggregate", ASM_ELEMENT},
    {"get offset to array", ASM_ELEMENT},
    {"get array element", ASM_ELEMENT},
    {"add array element", ASM_ELEMENT},
    {"move parameter from branch", ASM_BLOCK_ARGUMENT},
    {"get word offset to local", ASM_LOCAL},
    {"get byte offset to local", ASM_LOCAL},
    {"get absolute byte offset", ASM_LOCAL},
    {"get local constant", ASM_LOCAL},
    {"initialize zero-sized", ASM_LOAD},
    {"get data length for memory copy", ASM_COPY},
    {"loading copy size", ASM_COPY},
    {"get address of configurable", ASM_ADDRESS},
    {"copy ASM block", ASM_INLINE_MOVE},
    {"return value from ASM", ASM_INLINE_MOVE},
    {"return unit value from ASM", ASM_INLINE_MOVE},
    {"[entry end: ", ASM_RETURN},
    {"[spill/refill]: spill", ASM_FOLLOWS},
    {"[spill/refill]", ASM_LEADS},
    {"load far jump target", ASM_LEADS},
    {"load call target", ASM_LEADS},
    {"load local variable initializer", ASM_PROLOGUE},
    {"get local variable address", ASM_PROLOGUE},
    {"move stack offset of local", ASM_PROLOGUE},
    {"copy initializer from data", ASM_PROLOGUE},
};

// Reads `NAME]: pass argument 2`.
static void read_call_comment(const char *at, struct asm_instruction *instruction)
{
    size_t length = scan_name_length(at);
    instruction->callee = scan_hash(at, length);
    at += length;
    uint64_t number;
    if (scan_literal(&at, "]: call function")) {
        instruction->role = ASM_CALL;
    } else if (scan_literal(&at, "]: copy returned")) {
        instruction->role = ASM_CALL_RESULT;
    } else {
        instruction->role = ASM_ARGUMENT;
        if (scan_literal(&at, "]: pass argument ") && scan_number(&at, &number))
            instruction->argument = (uint32_t)number + 1;
    }
}

static enum asm_role role_of(const char *comment)
{
    for (size_t i = 0; *comment && i < G_N_ELEMENTS(roles); i++)
        if (*comment == *roles[i].prefix && g_str_has_prefix(comment, roles[i].prefix))
            return roles[i].role;
    return g_str_has_suffix(comment, "'s address in data section") ? ASM_ADDRESS : ASM_PLAIN;
}

const char *asm_read_comment(const char *comment, struct asm_instruction *instruction)
{
    if (scan_literal(&comment, "[fn init: ") || scan_literal(&comment, "[entry init: ")) {
        instruction->role = ASM_PROLOGUE;
        return comment;
    }
    if (scan_literal(&comment, "[call: "))
        read_call_comment(comment, instruction);
    else if (scan_literal(&comment, "[fn end: "))
        instruction->role =
            g_str_has_suffix(comment, "set return value") ? ASM_RETURN : ASM_EPILOGUE;
    else
        instruction->role = role_of(comment);
    return NULL;
}
