#include "host/forc/listing/asm_comment.h"

#include "host/forc/listing/scan.h"

// In each table the first that matches counts, and the commonest come first. No prefix can open a
// line of an asm block, whose comment is its source text.
struct wording {
    const char *prefix;
    enum asm_role role;
};

// From forc 0.63 on.
static const struct wording wordings[] = {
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
    {"get data length for memory copy", ASM_COPY_SIZE},
    {"loading copy size", ASM_COPY_SIZE},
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
    {0},
};

// Up to forc 0.70, for the parts of functions and calls. Both older styles share these.
static const struct wording unnamed_wordings[] = {
    {"get current instruction offset", ASM_LEADS},
    {"[call]: set new return address", ASM_LEADS},
    {"[call]: copy the return", ASM_CALL_RESULT},
    {"[call]: return unit", ASM_CALL_RESULT},
    {"[call]: ", ASM_ARGUMENT},
    {"save external contract call", ASM_PLAIN},
    {"save allocated memory", ASM_PLAIN},
    {"save call result", ASM_PLAIN},
    {"save ", ASM_PROLOGUE},
    {"load argument", ASM_PROLOGUE},
    {"get base register for", ASM_PROLOGUE},
    {"load main f", ASM_PROLOGUE},
    {"get arg", ASM_PROLOGUE},
    {"get offset of argument", ASM_PROLOGUE},
    {"allocate memory", ASM_PLAIN},
    {"allocate ", ASM_PROLOGUE},
    {"free ", ASM_EPILOGUE},
    {"restore re", ASM_EPILOGUE},
    {"return from call", ASM_EPILOGUE},
    {"set return value", ASM_RETURN},
    {"return unit as zero", ASM_RETURN},
    {"load size of returned", ASM_RETURN},
    {"load pointer to returned", ASM_RETURN},
    {"get size of type returned", ASM_RETURN},
    {0},
};

// Up to forc 0.62, where its words differ.
static const struct wording terse_wordings[] = {
    {"get length for mcp", ASM_COPY_SIZE},
    {"get offset to element", ASM_ELEMENT},
    {"get size of element", ASM_ELEMENT},
    {"add to array base", ASM_ELEMENT},
    {"load value", ASM_LOAD},
    {"store value", ASM_STORE},
    {"literal instantiation", ASM_CONSTANT},
    {"initializer constant", ASM_CONSTANT},
    {"parameter from branch", ASM_BLOCK_ARGUMENT},
    {"configurable ", ASM_ADDRESS},
    {"copy const asm init", ASM_INLINE_MOVE},
    {"return value from inline asm", ASM_INLINE_MOVE},
    {"Get current instruction offset", ASM_LEADS},
    {"Current instruction offset", ASM_LEADS},
    {"set new return addr", ASM_LEADS},
    {"pass arg ", ASM_ARGUMENT},
    {"Pass arg ", ASM_ARGUMENT},
    {"Save address of stack arguments", ASM_ARGUMENT},
    {"Temporarily save", ASM_ARGUMENT},
    {"copy the return value", ASM_CALL_RESULT},
    {"Save registers", ASM_PROLOGUE},
    {"Load arg ", ASM_PROLOGUE},
    {"base register for", ASM_PROLOGUE},
    {"load initializer", ASM_PROLOGUE},
    {"calc local variable address", ASM_PROLOGUE},
    {"stack offset of local", ASM_PROLOGUE},
    {"store initializer", ASM_PROLOGUE},
    {"Restore registers", ASM_EPILOGUE},
    {"returning unit", ASM_RETURN},
    {"load ptr of returned", ASM_RETURN},
    {"get size of returned", ASM_RETURN},
    {"Spill/Refill", ASM_LEADS},
    {"Refilling", ASM_LEADS},
    {"Spill", ASM_FOLLOWS},
    {0},
};

static enum asm_role role_in(const struct wording *table, const char *comment)
{
    for (; *comment && table->prefix; table++)
        if (scan_literal(&comment, table->prefix))
            return table->role;
    return ASM_PLAIN;
}

static enum asm_role role_of(enum comment_style style, const char *comment)
{
    enum asm_role role = role_in(wordings, comment);
    if (role == ASM_PLAIN && style == COMMENTS_TERSE)
        role = role_in(terse_wordings, comment);
    if (role == ASM_PLAIN && style != COMMENTS_NAMED)
        role = role_in(unnamed_wordings, comment);
    if (role == ASM_PLAIN && g_str_has_suffix(comment, "'s address in data section"))
        role = ASM_ADDRESS;
    return role;
}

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

static const char *read_named(const char *comment, struct asm_instruction *instruction)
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
        instruction->role = role_of(COMMENTS_NAMED, comment);
    return NULL;
}

// An entry's return has no comment, and nor has the load of a far jump's distance.
static enum asm_role role_without_comment(const struct asm_instruction *instruction)
{
    uint8_t opcode = instruction->decoded.opcode;
    if (opcode == OP_RET || opcode == OP_RETD)
        return ASM_RETURN;
    return instruction->is_data_load ? ASM_LEADS : ASM_PLAIN;
}

static const char *read_unnamed(enum comment_style style, const char *comment,
                                struct asm_instruction *instruction)
{
    instruction->role = *comment ? role_of(style, comment) : role_without_comment(instruction);
    if (scan_literal(&comment, "save locals base register for ")) {
        if (style == COMMENTS_TAGGED)
            scan_literal(&comment, "function ");
        return comment;
    }
    scan_literal(&comment, "[call]: ");
    uint64_t number;
    if (instruction->is_call && scan_literal(&comment, "call ")) {
        instruction->role = ASM_CALL;
        instruction->callee = scan_hash(comment, scan_name_length(comment));
    } else if (instruction->role == ASM_ARGUMENT) {
        comment += strcspn(comment, G_CSET_DIGITS);
        if (scan_number(&comment, &number))
            instruction->argument = (uint32_t)number + 1;
    }
    return NULL;
}

const char *asm_read_comment(enum comment_style style, const char *comment,
                             struct asm_instruction *instruction)
{
    return style == COMMENTS_NAMED ? read_named(comment, instruction)
                                   : read_unnamed(style, comment, instruction);
}
