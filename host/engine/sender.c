#include "host/engine/sender.h"

#include "common/tx/tx.h"
#include "host/engine/examine.h"
#include "host/engine/inspect.h"

// In a transaction's bytes, the script follows this many bytes of fields.
enum { SCRIPT_OFFSET = 96 };

static bool read_saved(struct session *session, uint64_t fp, unsigned number, uint64_t *ret)
{
    return session_read_word(session, fp + CALL_FRAME_REGISTERS + WORD_SIZE * number, ret);
}

// The VM keeps it in memory, after its size.
static struct tx *read_transaction(struct session *session, uint64_t script)
{
    uint64_t start = script - SCRIPT_OFFSET, size = 0;
    if (!session_read_word(session, start - WORD_SIZE, &size) || size > FUEL_MEMORY_SIZE)
        return NULL;
    g_autofree uint8_t *bytes = g_malloc(size);
    return session_read_memory(session, start, bytes, size) == size ? tx_decode(bytes, size, NULL)
                                                                    : NULL;
}

static bool find_owner(struct session *session, uint64_t script, struct sender *ret, GError **error)
{
    g_autoptr(tx) transaction = read_transaction(session, script);
    const struct b256 *owner = NULL;
    for (guint i = 0; transaction && i < transaction->inputs->len; i++) {
        const struct tx_input *input = tx_input(transaction, i);
        if (input->kind == INPUT_CONTRACT)
            continue;
        ret->is_ambiguous = owner && !b256_equal(owner, &input->owner);
        if (ret->is_ambiguous)
            return error_fail(error, "the inputs have several owners");
        owner = &input->owner;
    }
    if (!owner)
        return error_fail(error, "not in a script or a contract");
    *ret = (struct sender){.id = *owner};
    return true;
}

bool session_sender(struct session *session, const struct frame *frame, struct sender *ret,
                    GError **error)
{
    const uint64_t *registers = frame->registers.values;
    if (!frame->in_contract)
        return find_owner(session, registers[REG_IS], ret, error);
    uint64_t caller_fp = 0, caller_code = 0;
    if (!read_saved(session, registers[REG_FP], REG_FP, &caller_fp) ||
        !read_saved(session, registers[REG_FP], REG_IS, &caller_code))
        return error_fail(error, "the call frame cannot be read");
    if (!caller_fp)
        return find_owner(session, caller_code, ret, error);
    *ret = (struct sender){.is_contract = true};
    return session_read_memory(session, caller_fp + CALL_FRAME_CONTRACT, &ret->id,
                               sizeof ret->id) == sizeof ret->id ||
           error_fail(error, "the call frame cannot be read");
}
