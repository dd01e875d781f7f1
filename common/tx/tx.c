// A transaction's lifetime, its id, and reading it in any form.
#include "common/tx/tx.h"

#include "common/bytes.h"
#include "common/file.h"
#include "common/text.h"
#include "common/tx/tx_json.h"

static void input_clear(gpointer pointer)
{
    struct tx_input *input = pointer;
    g_bytes_unref(input->data);
    g_bytes_unref(input->predicate);
    g_bytes_unref(input->predicate_data);
}

struct tx *tx_create(enum tx_kind kind)
{
    struct tx *tx = g_new0(struct tx, 1);
    tx->kind = kind;
    tx->storage_slots = g_array_new(FALSE, TRUE, sizeof(struct tx_storage_slot));
    tx->inputs = g_array_new(FALSE, TRUE, sizeof(struct tx_input));
    g_array_set_clear_func(tx->inputs, input_clear);
    tx->outputs = g_array_new(FALSE, TRUE, sizeof(struct tx_output));
    tx->witnesses = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    return tx;
}

void tx_destroy(struct tx *tx)
{
    if (!tx)
        return;
    g_bytes_unref(tx->script);
    g_bytes_unref(tx->script_data);
    g_array_unref(tx->storage_slots);
    g_array_unref(tx->inputs);
    g_array_unref(tx->outputs);
    g_ptr_array_unref(tx->witnesses);
    g_free(tx);
}

static void retain(GBytes *bytes)
{
    if (bytes)
        g_bytes_ref(bytes);
}

static gpointer share(gconstpointer bytes, gpointer data G_GNUC_UNUSED)
{
    return g_bytes_ref((GBytes *)bytes);
}

struct tx *tx_copy(const struct tx *tx)
{
    struct tx *copy = g_memdup2(tx, sizeof(*tx));
    retain(tx->script);
    retain(tx->script_data);
    copy->storage_slots = g_array_copy(tx->storage_slots);
    copy->inputs = g_array_copy(tx->inputs);
    g_array_set_clear_func(copy->inputs, input_clear);
    for (size_t i = 0; i < tx->inputs->len; i++) {
        retain(tx_input(tx, i)->data);
        retain(tx_input(tx, i)->predicate);
        retain(tx_input(tx, i)->predicate_data);
    }
    copy->outputs = g_array_copy(tx->outputs);
    copy->witnesses = g_ptr_array_copy(tx->witnesses, share, NULL);
    return copy;
}

void tx_clear_malleable(struct tx *tx)
{
    tx->receipts_root = (struct b256){0};
    for (size_t i = 0; i < tx->inputs->len; i++) {
        struct tx_input *input = tx_input(tx, i);
        input->pointer_block_height = input->pointer_tx_index = input->predicate_gas_used = 0;
        if (input->kind == INPUT_CONTRACT) {
            input->utxo_tx_id = input->balance_root = input->state_root = (struct b256){0};
            input->utxo_output_index = 0;
        }
    }
    for (size_t i = 0; i < tx->outputs->len; i++) {
        struct tx_output *output = tx_output(tx, i);
        if (output->kind == OUTPUT_CHANGE)
            output->amount = 0;
        else if (output->kind == OUTPUT_CONTRACT)
            output->balance_root = output->state_root = (struct b256){0};
        else if (output->kind == OUTPUT_VARIABLE)
            *output = (struct tx_output){.kind = OUTPUT_VARIABLE};
    }
}

struct b256 tx_id(const struct tx *tx, uint64_t chain_id)
{
    g_autoptr(tx) signed_part = tx_copy(tx);
    tx_clear_malleable(signed_part);
    g_ptr_array_set_size(signed_part->witnesses, 0);
    g_autoptr(GBytes) bytes = tx_encode(signed_part, NULL);
    uint8_t prefix[8];
    store_be64(prefix, chain_id);
    return b256_sha256_pair(prefix, sizeof(prefix), tx_bytes_data(bytes), tx_bytes_size(bytes));
}

struct tx *tx_parse(const uint8_t *bytes, size_t size, GError **error)
{
    // Canonical bytes start with the kind as a big-endian word.
    if (size > 0 && bytes[0] == 0)
        return tx_decode(bytes, size, error);

    if (memchr(bytes, '{', size)) {
        g_autoptr(arena) arena = arena_create();
        const struct json *json = json_parse(arena, (const char *)bytes, size, error);
        return json ? tx_from_json(json, error) : NULL;
    }
    g_autofree char *copy = g_strndup((const char *)bytes, size);
    const char *text = g_strstrip(copy + text_byte_order_mark(copy, strlen(copy)));
    g_autoptr(GByteArray) decoded = text_parse_hex(text, strlen(text));
    if (!decoded || decoded->len == 0)
        return error_null(error, "not a transaction in JSON, hexadecimal or canonical bytes");
    return tx_decode(decoded->data, decoded->len, error);
}

struct tx *tx_load(const char *path, GError **error)
{
    size_t size;
    g_autofree char *bytes = file_read(path, JSON_SIZE_LIMIT, &size, error);
    if (!bytes)
        return NULL;
    struct tx *tx = tx_parse((const uint8_t *)bytes, size, error);
    if (!tx)
        g_prefix_error(error, "%s: ", path);
    return tx;
}
