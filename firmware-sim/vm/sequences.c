#include "firmware-sim/vm/sequences.h"

// Zeros follow the kinds.
static const uint8_t runs[][LONGEST_RUN] = {
#define RUN(name, steps) {steps},
#define STEP(kind) FAST_##kind,
    RUNS
#undef RUN
#undef STEP
};

// `ahead` has at least LONGEST_RUN kinds.
static size_t find_row(const uint8_t *ahead)
{
    for (size_t row = 0; row < G_N_ELEMENTS(runs); row++) {
        if (memcmp(runs[row], ahead, 2) != 0)
            continue;
        size_t same = 2;
        while (same < LONGEST_RUN && runs[row][same] && runs[row][same] == ahead[same])
            same++;
        if (same == LONGEST_RUN || !runs[row][same])
            return FAST_FIRST_JOINED + row;
    }
    return ahead[0];
}

static bool is_trapped(const struct translated_code *code, size_t index)
{
    return code->traps && code->traps[index];
}

static bool can_join(const struct translated_code *code, size_t index)
{
    uint8_t kind = code->kinds[index];
    return kind > FAST_LEAVE && !(kind & FAST_READS_PC) && !is_trapped(code, index);
}

static bool is_mcp(const struct translated_code *code, size_t index)
{
    return index < code->length && code->public.bytes[index * INSTRUCTION_SIZE] == OP_MCP;
}

// Finds the copies to a local whose address is made just before. RUNS has each such pair.
static void join_copies(const struct translated_code *code, size_t index, uint8_t *ahead,
                        size_t count)
{
    const struct fast_op *ops = code->ops + index;
    for (size_t copy = 1; copy < count; copy++) {
        if (ahead[copy] < FAST_COPY_1 || ahead[copy] > FAST_COPY_9)
            continue;
        size_t distance = is_mcp(code, index + copy) ? 2 : 1, set = copy - distance;
        if (copy >= distance && ahead[set] == FAST_SET && ahead[copy - 1] == FAST_SET &&
            ops[set].b == FRAME_REGISTER && ops[set].a == ops[copy].a &&
            (distance == 1 || ops[set + 1].a != ops[set].a)) {
            ahead[set] = FAST_LOCAL;
            ahead[copy] += FAST_PUT_1 - FAST_COPY_1;
        }
    }
}

// `ahead` has four kinds at least.
static void join_call(const struct fast_op *ops, uint8_t *ahead)
{
    static const uint8_t call[] = {FAST_OFFSET, FAST_SRLI, FAST_SET, FAST_GOTO};
    uint8_t link = ops[0].a;
    if (memcmp(ahead, call, sizeof(call)) == 0 && ops[1].a == link && ops[1].b == link &&
        ops[1].imm == 2 && ops[2].a == link && ops[2].b == link) {
        ahead[1] = FAST_TO_INDEX;
        ahead[2] = FAST_TO_LINK;
    }
}

static size_t handler_at(const struct translated_code *code, size_t index)
{
    if (code->kinds[index] == FAST_LEAVE || is_trapped(code, index))
        return HANDLER_LEAVE;
    if (code->kinds[index] & FAST_READS_PC)
        return HANDLER_WITH_PC;
    uint8_t ahead[LONGEST_SEQUENCE] = {0};
    size_t count = 0;
    for (; count < LONGEST_SEQUENCE && can_join(code, index + count); count++)
        ahead[count] = code->kinds[index + count];
    join_copies(code, index, ahead, count);
    // Whatever leads here need not have set the size that an MCP was translated for.
    if (is_mcp(code, index))
        ahead[0] = FAST_MCP;
    size_t sets = 0;
    while (sets < MOST_LEADING_SETS && ahead[sets] == FAST_SET && ahead[sets + 1])
        sets++;
    // The next sequence should not have to begin with such an MCP.
    if (sets == MOST_LEADING_SETS && ahead[sets] == FAST_SET && is_mcp(code, index + sets + 1))
        sets--;
    join_call(code->ops + index + sets, ahead + sets);
    return find_row(ahead + sets) * HANDLERS_IN_ROW + sets;
}

void sequence_choose(const struct translated_code *code, size_t index)
{
    code->ops[index].handler = (uint16_t)handler_at(code, index);
}

void sequences_forget(const struct translated_code *code, size_t first, size_t after)
{
    for (size_t i = first; i < after; i++) {
        if (code->kinds[i] != FAST_UNTRANSLATED)
            code->ops[i].handler = HANDLER_CHOOSE;
    }
}
