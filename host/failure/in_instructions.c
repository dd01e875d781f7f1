#include "host/failure/in_instructions.h"

#include "common/bytes.h"
#include "common/literal.h"
#include "host/model/code.h"

enum { WIDE_WORDS = WIDE_SIZE / WORD_SIZE };

// Operands that only one kind of instruction can have taken, in the functions that the table of
// faults asks for them.
static const struct {
    const char *expression;
    uint8_t opcode, immediate_opcode, operand;
} telling_instructions[] = {
    {"self", OP_EXP, OP_EXPI, 1},
    {"exponent", OP_EXP, OP_EXPI, 2},
    {OPERAND_MATCHED, OP_EQ, OP_EQ, 1},
};

static const char *from_instruction(const struct invocation *invocation, size_t kind)
{
    const struct model *model = invocation->model;
    g_autoptr(GArray) sites = ranges_create();
    FOR_EACH_ADDRESS(address, model, invocation->scope)
    {
        uint8_t opcode = model->bytecode[address];
        if ((opcode == telling_instructions[kind].opcode ||
             opcode == telling_instructions[kind].immediate_opcode) &&
            scope_row(model, invocation->scope, address))
            ranges_add(sites, address);
    }
    struct inquiry *inquiry = invocation->inquiry;
    g_autoptr(detour) detour = detour_begin(inquiry->session);
    size_t frame;
    struct instruction next;
    if (!invocation_go_back(invocation, detour, sites, &frame) ||
        !model_instruction_at(model, session_stack(inquiry->session, NULL)->frames->offset, &next))
        return NULL;
    return arena_printf(inquiry->arena, "%" PRIu64,
                        instruction_operand(next, session_stop(inquiry->session)->registers,
                                            telling_instructions[kind].operand));
}

// Whether the instruction tests the first of four words in a row that have just been loaded.
static bool follows_wide_load(const struct model *model, uint32_t address,
                              struct instruction loads[WIDE_WORDS])
{
    struct instruction test;
    uint64_t loaded = 0;
    for (uint32_t i = 0; i < WIDE_WORDS; i++) {
        if (!model_instruction_at(model, address - (WIDE_WORDS - i) * INSTRUCTION_SIZE,
                                  &loads[i]) ||
            loads[i].opcode != OP_LW || loads[i].b != loads[0].b ||
            loads[i].imm != loads[0].imm + i || loaded >> loads[i].a & 1 ||
            loaded >> loads[i].b & 1)
            return false;
        loaded |= UINT64_C(1) << loads[i].a;
    }
    return model_instruction_at(model, address, &test) && test.opcode == OP_EQ &&
           test.b == loads[0].a;
}

static const char *from_words(const struct invocation *invocation)
{
    const struct model *model = invocation->model;
    struct instruction loads[WIDE_WORDS];
    g_autoptr(GArray) sites = ranges_create();
    FOR_EACH_ADDRESS(address, model, invocation->scope)
    {
        if (scope_row(model, invocation->scope, address) &&
            follows_wide_load(model, address, loads))
            ranges_add(sites, address);
    }
    struct session *session = invocation->inquiry->session;
    g_autoptr(detour) detour = detour_begin(session);
    size_t frame;
    if (!invocation_go_back(invocation, detour, sites, &frame) ||
        !follows_wide_load(model, session_stack(session, NULL)->frames->offset, loads))
        return NULL;
    uint8_t bytes[WIDE_SIZE];
    for (size_t i = 0; i < WIDE_WORDS; i++)
        store_be64(bytes + i * WORD_SIZE, session_stop(session)->registers[loads[i].a]);
    g_autoptr(GString) text = g_string_new(NULL);
    literal_append_decimal(text, bytes, sizeof bytes);
    return arena_strdup(invocation->inquiry->arena, text->str);
}

const char *operand_in_instructions(const struct invocation *invocation, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(telling_instructions); i++) {
        if (g_str_equal(name, telling_instructions[i].expression))
            return from_instruction(invocation, i);
    }
    return g_str_equal(name, OPERAND_WORDS) ? from_words(invocation) : NULL;
}
