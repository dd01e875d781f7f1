// Reads the places of variables, and finds what a function was called with in its callers' frames.
#include "common/bytes.h"
#include "host/engine/internal.h"

bool session_place_address(struct session *session, const struct registers *registers,
                           const struct location *location, uint64_t *address_ret)
{
    unsigned number = location->base_register;
    if (number != REG_ZERO && !(registers->known >> number & 1))
        return false;
    *address_ret = (number == REG_ZERO ? 0 : registers->values[number]) + location->offset;
    if (location->kind != LOCATION_INDIRECT)
        return location->kind == LOCATION_MEMORY;
    uint8_t word[WORD_SIZE];
    if (session_read_memory(session, *address_ret, word, sizeof word) != sizeof word)
        return false;
    *address_ret = load_be64(word) + location->operand;
    return true;
}

bool session_read_place(struct session *session, const struct registers *registers,
                        const struct location *place, uint8_t *bytes_ret)
{
    size_t size = place->end - place->start;
    uint64_t address;
    if (place->kind != LOCATION_REGISTER && place->kind != LOCATION_CONSTANT)
        return session_place_address(session, registers, place, &address) &&
               session_read_memory(session, address, bytes_ret, size) == size;
    uint8_t word[WORD_SIZE];
    store_be64(word, place->kind == LOCATION_CONSTANT ? place->operand
                                                      : registers->values[place->base_register]);
    memcpy(bytes_ret, word + WORD_SIZE - size, size);
    return true;
}

// What the compiled function of frame `index` had in a register when it began.
static bool find_passed(struct session *session, size_t index, unsigned number, uint64_t *word_ret)
{
    // Beyond the frames that are at hand, the past answers if there is one.
    const struct stack *stack =
        session_can_reverse(session) ? session->snapshot.stack : session_stack(session, NULL);
    const struct code *code = stack->frames[index].code;
    const struct variable_table *table = model_variables(code->model, NULL);
    uint64_t offset = 0;
    for (const struct frame *caller; (caller = stack_real_caller(stack, index));) {
        const struct location *location =
            caller->code == code ? variable_table_passed(table, number, caller->offset) : NULL;
        if (!location)
            break;
        if (location->kind != LOCATION_PASSED) {
            if (!session_place_address(session, &caller->registers, location, word_ret))
                break;
            *word_ret += offset;
            return true;
        }
        offset += location->offset;
        number = location->base_register;
        index = (size_t)(caller - stack->frames);
    }
    return false;
}

struct value_frame session_stacked_values(struct session *session, size_t index,
                                          struct arena *arena)
{
    const struct frame *frame = &session->snapshot.stack->frames[index];
    struct value_frame values = session_value_frame(session, frame, arena);
    const struct value_site *site = &values.site;
    if (!site->table || site->scope == MODEL_NONE)
        return values;
    size_t count;
    const struct variable *variables = variable_table_in_scope(site->table, site->scope, &count);
    for (size_t i = 0; i < count; i++) {
        const struct location *location =
            variable_location_at(site->table, &variables[i], site->address);
        unsigned number = location && location_is_passed(location) ? location->base_register : 0;
        // The caller has what it passed, and not what the user has set since.
        if (number && !edits_have_changed(session, frame, &variables[i], location, 0) &&
            find_passed(session, index, number, &values.passed[number]))
            values.known_passed |= UINT64_C(1) << number;
    }
    return values;
}
