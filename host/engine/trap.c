// Traps on instructions, as steps, watchpoints and detours set them.
#include "host/engine/internal.h"
#include "host/link/expression.h"

bool stop_hit(const struct link_stop *stop, uint32_t id)
{
    for (size_t i = 0; i < stop->hits->len; i++) {
        if (g_array_index(stop->hits, struct link_hit, i).id == id)
            return true;
    }
    return false;
}

void ranges_add(GArray *ranges, uint32_t offset)
{
    struct link_range *last =
        ranges->len ? &g_array_index(ranges, struct link_range, ranges->len - 1) : NULL;
    if (last && last->end == offset)
        last->end += INSTRUCTION_SIZE;
    else if (last && last->start == offset + INSTRUCTION_SIZE)
        last->start = offset;
    else
        g_array_append_vals(ranges, &(struct link_range){offset, offset + INSTRUCTION_SIZE}, 1);
}

bool ranges_hold(const GArray *ranges, uint64_t address)
{
    for (size_t i = 0; i < ranges->len; i++) {
        const struct link_range *range = &g_array_index(ranges, struct link_range, i);
        if (address >= range->start && address < range->end)
            return true;
    }
    return false;
}

void trap_instructions(struct session *session, uint32_t id, const struct code *code,
                       const struct link_range *ranges, size_t count, const struct frame *frame)
{
    if (count == 0)
        return;
    struct link_expression rule = {0};
    if (frame)
        link_expression_at_most(&rule, REG_FP, frame->registers.values[REG_FP]);
    link_set_trap(session->link, &(struct link_trap){.id = id,
                                                     .trigger = FUELDBG_ON_INSTRUCTION,
                                                     .code = code->id.bytes,
                                                     .ranges = ranges,
                                                     .range_count = count,
                                                     .condition = link_expression_bytes(&rule)});
    link_expression_clear(&rule);
}

void trap_at_call(struct session *session, uint32_t id, const struct frame *caller, bool backwards)
{
    if (!caller || !caller->code)
        return;
    uint32_t offset = caller->offset + (backwards ? 0 : INSTRUCTION_SIZE);
    trap_instructions(session, id, caller->code,
                      &(struct link_range){offset, offset + INSTRUCTION_SIZE}, 1, caller);
}
