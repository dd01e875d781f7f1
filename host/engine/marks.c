#include "host/engine/marks.h"

#include "host/engine/examine.h"
#include "host/engine/scope.h"

GArray *marks_of_frame(const struct frame *frame)
{
    GArray *marks = g_array_new(false, false, sizeof(struct mark));
    if (!frame->code || frame->scope == MODEL_NONE)
        return marks;
    const struct model *model = frame->code->model;
    const struct written *written = written_function(model, frame->scope);
    const struct model_scope *scope = &model->scopes[frame->scope];
    for (uint32_t offset = scope->low; offset < scope->high; offset += INSTRUCTION_SIZE) {
        const struct model_row *row = frame_row(frame, offset);
        if (!row_starts_statement_in(model, row, frame->scope))
            continue;
        struct model_position position = *model_position_in(model, row, frame->scope);
        g_array_append_vals(marks, &(struct mark){offset, written_statement_at(written, position)},
                            1);
    }
    return marks;
}

// Statements that start on one line count as one, and one with no start of its own is part of that
// around it.
GArray *marks_of_present_statement(const struct frame *frame)
{
    g_autoptr(GArray) marks = marks_of_frame(frame);
    GArray *ranges = ranges_create();
    const struct written *written =
        marks->len > 0 ? written_function(frame->code->model, frame->scope) : NULL;
    for (const struct sway_statement *statement = written_statement_at(written, frame->position);
         statement && ranges->len == 0; statement = sway_statement_parent(statement)) {
        for (guint i = 0; i < marks->len; i++) {
            struct mark mark = g_array_index(marks, struct mark, i);
            if (mark.statement && written_line(written, mark.statement->start) ==
                                      written_line(written, statement->start))
                ranges_add(ranges, mark.offset);
        }
    }
    return ranges;
}

bool marks_are_next(const struct session *session, const struct frame *frame, const GArray *ranges)
{
    const uint64_t *registers = session_stop(session)->registers;
    return registers[REG_FP] == frame->registers.values[REG_FP] &&
           ranges_hold(ranges, registers[REG_PC] - frame->base);
}

bool marks_go_back(struct session *session, struct detour *detour, const struct frame *frame,
                   const GArray *ranges)
{
    return marks_are_next(session, frame, ranges) ||
           detour_back_to(detour, frame, (struct link_range *)ranges->data, ranges->len) ==
               DETOUR_ARRIVED;
}
