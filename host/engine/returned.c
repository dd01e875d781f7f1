// The value of the call that `finish` has just left.
#include "host/engine/internal.h"

struct returned {
    struct frame frame;
    GString *text;
};

static void describe(struct session *session, void *user)
{
    const struct returned *returned = user;
    struct frame there = returned->frame;
    const uint64_t *registers = session_stop(session)->registers;
    memcpy(there.registers.values, registers, sizeof there.registers.values);
    there.offset = (uint32_t)(registers[REG_PC] - there.base);
    struct value_frame values = session_value_frame(session, &there, session->snapshot.arena);
    g_autoptr(value_context) context = value_context_create(&values);
    value_format(value_returned(context, there.position), NULL, returned->text);
}

// How many instructions on, with no jump among them, the value has a place. 0 if it gets none.
static uint32_t distance_to_place(const struct frame *frame, const struct variable_table *table,
                                  const struct variable *result)
{
    struct instruction instruction;
    for (uint32_t offset = frame->offset;; offset += INSTRUCTION_SIZE) {
        const struct location *location = variable_location_at(table, result, offset);
        if (location && location->kind != LOCATION_NONE)
            return (offset - frame->offset) / INSTRUCTION_SIZE;
        if (!location || !code_instruction(frame->code, offset, &instruction) ||
            opcode_is_jump(instruction.opcode))
            return 0;
    }
}

const char *returned_describe(struct session *session)
{
    const struct frame *top = session_frame(session, 0, NULL);
    const struct model *model = top && top->code ? top->code->model : NULL;
    const struct variable_table *table = model ? model_variables(model, NULL) : NULL;
    const struct variable *result =
        table ? variable_table_result(table, top->scope, top->position) : NULL;
    if (!result)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    struct returned returned = {*top, text};
    uint32_t distance = distance_to_place(top, table, result);
    if (distance == 0 || !future_visit(session, distance, describe, &returned))
        describe(session, &returned);
    return arena_printf(session->snapshot.arena, "Value returned = %s", text->str);
}
