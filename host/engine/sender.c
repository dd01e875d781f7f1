#include "host/engine/sender.h"

#include "common/bytes.h"
#include "common/tx/tx.h"
#include "host/engine/examine.h"
#include "host/engine/inspect.h"
#include "host/model/shape.h"

// In a transaction's bytes, the script's length, and the script itself.
enum { SCRIPT_LENGTH_OFFSET = 48, SCRIPT_OFFSET = 96 };

static bool read_saved(struct session *session, uint64_t fp, unsigned number, uint64_t *ret)
{
    return session_read_word(session, fp + CALL_FRAME_REGISTERS + WORD_SIZE * number, ret);
}

// The VM keeps it in memory, after its size. This leaves out the script, which may be most of it.
static struct tx *read_transaction(struct session *session, uint64_t script)
{
    uint64_t start = script - SCRIPT_OFFSET, size = 0, skipped = 0;
    if (!session_read_word(session, start - WORD_SIZE, &size) || size > FUEL_MEMORY_SIZE ||
        !session_read_word(session, start + SCRIPT_LENGTH_OFFSET, &skipped) || skipped > size ||
        SCRIPT_OFFSET + padded_to_words(skipped) > size)
        return NULL;
    skipped = padded_to_words(skipped);
    size_t rest = size - SCRIPT_OFFSET - skipped;
    g_autofree uint8_t *bytes = g_malloc(SCRIPT_OFFSET + rest);
    if (session_read_memory(session, start, bytes, SCRIPT_OFFSET) != SCRIPT_OFFSET ||
        session_read_memory(session, script + skipped, bytes + SCRIPT_OFFSET, rest) != rest)
        return NULL;
    store_be64(bytes + SCRIPT_LENGTH_OFFSET, 0);
    return tx_decode(bytes, SCRIPT_OFFSET + rest, NULL);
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
