// What the user has changed. What a variable held before that is no longer its value.
#include "host/engine/internal.h"
#include "host/engine/past.h"

static bool overlaps(struct link_range written, uint64_t address, uint64_t size)
{
    return address < written.end && written.start < address + size;
}

// `number` is that of the register that is written, or 0 for the range of memory.
static bool is_written(struct session *session, const struct registers *registers,
                       const struct location *place, uint32_t size, unsigned number,
                       struct link_range memory)
{
    uint64_t address;
    if (place->kind != LOCATION_REGISTER)
        return session_place_address(session, registers, place, &address) &&
               overlaps(memory, address, size);
    address = registers->saved_at[place->base_register];
    return address ? overlaps(memory, address, WORD_SIZE) : place->base_register == number;
}

static bool is_variable_written(struct session *session, const struct frame *frame,
                                const struct variable_table *table, const struct variable *variable,
                                const struct location *location, unsigned number,
                                struct link_range memory)
{
    if (location->kind != LOCATION_PIECES)
        return is_written(session, &frame->registers, location,
                          variable_table_type(table, variable->type)->size, number, memory);
    for (uint64_t i = 0; i < location->offset; i++) {
        struct piece piece = location_piece(table, location, i);
        if (piece.moment == PIECE_NOW &&
            is_written(session, &frame->registers, &piece.place,
                       piece.place.end - piece.place.start, number, memory))
            return true;
    }
    return false;
}

static void note_in_frame(struct session *session, const struct frame *frame, unsigned number,
                          struct link_range memory)
{
    const struct variable_table *table = frame->code && frame->scope != MODEL_NONE
                                             ? model_variables(frame->code->model, NULL)
                                             : NULL;
    size_t count = 0;
    const struct variable *all = variable_table_in_scope(table, frame->scope, &count);
    for (size_t i = 0; table && i < count; i++) {
        const struct location *location = variable_location_at(table, &all[i], frame->offset);
        if (!location ||
            !is_variable_written(session, frame, table, &all[i], location, number, memory))
            continue;
        struct edit edit = {EDIT_VARIABLE, session_stop(session)->count, &all[i],
                            frame->registers.values[REG_FP],
                            .was_in_memory = location_is_in_memory(location)};
        g_array_append_val(session->edits, edit);
    }
}

void edits_note_write(struct session *session, unsigned number, struct link_range memory)
{
    uint64_t now = session_stop(session)->count;
    GArray *edits = session->edits;
    past_forget(session->past);
    // A write discards those that were made at later moments.
    while (edits->len > 0 && g_array_index(edits, struct edit, edits->len - 1).count > now)
        g_array_set_size(edits, edits->len - 1);
    if (number == REG_PC)
        g_array_append_vals(edits, &(struct edit){EDIT_PC, .count = now}, 1);
    if (memory.end > memory.start)
        g_array_append_vals(edits, &(struct edit){EDIT_MEMORY, now, .memory = memory}, 1);
    const struct stack *stack = session_stack(session, NULL);
    for (size_t i = 0; stack && i < stack->count; i++)
        note_in_frame(session, &stack->frames[i], number, memory);
}

void edits_note_slot(struct session *session, const uint8_t *contract, const uint8_t *key)
{
    struct edit edit = {EDIT_SLOT, session_stop(session)->count, .contract = b256_load(contract),
                        .key = b256_load(key)};
    g_array_append_val(session->edits, edit);
}

// Both are of one kind.
static bool is_same_place(const struct edit *edit, const struct edit *place)
{
    switch (edit->kind) {
    case EDIT_VARIABLE:
        return edit->variable == place->variable && edit->fp == place->fp;
    case EDIT_MEMORY:
        return overlaps(edit->memory, place->memory.start, place->memory.end - place->memory.start);
    case EDIT_SLOT:
        return b256_equal(&edit->contract, &place->contract) && b256_equal(&edit->key, &place->key);
    default:
        return true;
    }
}

bool edits_hold(const struct session *session, const struct edit *place, uint64_t first,
                uint64_t last)
{
    for (guint i = 0; i < session->edits->len; i++) {
        const struct edit *edit = &g_array_index(session->edits, struct edit, i);
        if (edit->kind == place->kind && is_same_place(edit, place) && edit->count >= first &&
            edit->count <= last)
            return true;
    }
    return false;
}

bool edits_have_changed(const struct session *session, const struct frame *frame,
                        const struct variable *variable, const struct location *location,
                        uint64_t since)
{
    for (guint i = 0; i < session->edits->len; i++) {
        const struct edit *edit = &g_array_index(session->edits, struct edit, i);
        // Of a variable in memory only the address comes from the past.
        bool is_variables = edit->variable == variable &&
                            edit->fp == frame->registers.values[REG_FP] &&
                            !(edit->was_in_memory && location_is_in_memory(location));
        if ((is_variables || edit->kind == EDIT_PC) && edit->count > since &&
            edit->count <= session_stop(session)->count)
            return true;
    }
    return false;
}
