// Variables that their frame no longer holds as a whole, from the moments at which it did.
#include "common/bytes.h"
#include "host/engine/internal.h"
#include "host/engine/past.h"

static struct piece register_before(unsigned number, uint32_t address)
{
    return (struct piece){{.end = WORD_SIZE, .kind = LOCATION_REGISTER, .base_register = number},
                          .moment = address};
}

// A caller's frame has lost the registers that its callee may use, and had them at its call.
static struct piece piece_of(const struct value_frame *values, const struct location *location,
                             uint64_t index)
{
    struct piece piece = location_piece(values->site.table, location, index);
    if (piece.moment == PIECE_NOW && value_frame_lacks_base(values, &piece.place))
        piece.moment = values->site.address;
    return piece;
}

// Adds what the past has to tell of the variable. For a place that is not in pieces, that is the
// one register which it depends on.
static void add_questions(const struct frame *frame, const struct value_frame *values,
                          const struct location *location, uint8_t *bytes, GArray *questions)
{
    if (location->kind == LOCATION_PIECES) {
        for (uint64_t i = 0; i < location->offset; i++) {
            struct past_question question = {.piece = piece_of(values, location, i)};
            question.bytes = bytes ? bytes + question.piece.place.start : NULL;
            if (question.piece.moment != PIECE_NOW)
                g_array_append_val(questions, question);
        }
    } else if (value_frame_lacks_base(values, location)) {
        const struct model *model = frame->code->model;
        uint32_t address = location_is_passed(location)
                               ? model->scopes[model_root_of(model, values->site.scope)].low
                               : values->site.address;
        struct past_question question = {register_before(location->base_register, address),
                                         .bytes = bytes};
        g_array_append_val(questions, question);
    }
}

// Whoever asks for one parameter or local usually wants the others, and one trip serves for all.
static void add_neighbours(const struct frame *frame, const struct value_frame *values,
                           const struct variable *variable, GArray *questions)
{
    const struct variable_table *table = values->site.table;
    size_t count;
    const struct variable *all = variable_table_in_scope(table, variable->scope, &count);
    for (size_t i = 0; i < count && variable->kind != VARIABLE_RESULT; i++) {
        const struct location *location =
            variable_location_at(table, &all[i], values->site.address);
        if (location && &all[i] != variable && all[i].kind == variable->kind)
            add_questions(frame, values, location, NULL, questions);
    }
}

static bool read_present_pieces(struct session *session, const struct value_frame *values,
                                const struct location *location, uint8_t *bytes)
{
    struct registers registers = {.known = values->known_registers};
    memcpy(registers.values, values->registers, sizeof registers.values);
    for (uint64_t i = 0; i < location->offset; i++) {
        struct piece piece = piece_of(values, location, i);
        struct location *place = &piece.place;
        uint8_t *part = bytes + place->start;
        if (place->kind == LOCATION_BYTES)
            memcpy(part, values->site.table->pool->data + place->operand,
                   place->end - place->start);
        else if (place->kind != LOCATION_NAMED && piece.moment == PIECE_NOW &&
                 !session_read_place(session, &registers, place, part))
            return false;
    }
    return true;
}

bool session_recall(struct session *session, const struct frame *frame,
                    const struct value_frame *values, const struct variable *variable,
                    uint8_t *bytes_ret)
{
    // What a loader's variables point at is overwritten.
    if (session->state != SESSION_STOPPED || frame->is_loader || variable->scope == MODEL_NONE)
        return false;
    const struct location *location =
        variable_location_at(values->site.table, variable, values->site.address);
    g_autoptr(GArray) questions = g_array_new(false, false, sizeof(struct past_question));
    add_questions(frame, values, location, bytes_ret, questions);
    guint own = questions->len;
    if (own > 0) {
        add_neighbours(frame, values, variable, questions);
        past_answer(session, frame, (struct past_question *)questions->data, questions->len);
    }
    for (guint i = 0; i < own; i++) {
        const struct past_question *question = &g_array_index(questions, struct past_question, i);
        if (!question->is_answered ||
            edits_have_changed(session, frame, variable, location, question->count))
            return false;
    }
    return location->kind != LOCATION_PIECES ||
           read_present_pieces(session, values, location, bytes_ret);
}
