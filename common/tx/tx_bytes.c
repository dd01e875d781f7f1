// The canonical bytes of a transaction: what is hashed, sent to a node, and put in the VM's memory.
#include "common/tx/tx_fields.h"

static void note_offset(GArray *offsets, const GByteArray *out)
{
    uint64_t offset = out->len;
    g_array_append_val(offsets, offset);
}

static void encode_head(const struct tx *tx, GByteArray *out)
{
    encode_word(out, tx->kind);
    fields_encode(tx, tx_body_fields[tx->kind], out);
    if (tx->kind == TX_SCRIPT) {
        encode_word(out, tx_bytes_size(tx->script));
        encode_word(out, tx_bytes_size(tx->script_data));
    } else if (tx->kind == TX_CREATE) {
        encode_word(out, tx->storage_slots->len);
    }
    encode_word(out, tx->policy_bits);
    encode_word(out, tx->inputs->len);
    encode_word(out, tx->outputs->len);
    encode_word(out, tx->witnesses->len);
}

static void encode_lists(const struct tx *tx, struct tx_layout *layout, GByteArray *out)
{
    for (size_t i = 0; i < tx->inputs->len; i++) {
        note_offset(layout->inputs, out);
        encode_word(out, tx_input(tx, i)->kind);
        fields_encode(tx_input(tx, i), tx_input_fields[tx_input(tx, i)->kind], out);
    }
    for (size_t i = 0; i < tx->outputs->len; i++) {
        note_offset(layout->outputs, out);
        encode_word(out, tx_output(tx, i)->kind);
        fields_encode(tx_output(tx, i), tx_output_fields[tx_output(tx, i)->kind], out);
    }
    for (size_t i = 0; i < tx->witnesses->len; i++) {
        note_offset(layout->witnesses, out);
        encode_word(out, tx_bytes_size(tx->witnesses->pdata[i]));
        encode_padded(out, tx->witnesses->pdata[i]);
    }
}

GBytes *tx_encode(const struct tx *tx, struct tx_layout *layout)
{
    g_assert(tx_body_fields[tx->kind]);
    struct tx_layout offsets = {
        .inputs = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .outputs = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
        .witnesses = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
    };
    GByteArray *out = g_byte_array_new();
    encode_head(tx, out);
    offsets.script = out->len;
    encode_padded(out, tx->script);
    offsets.script_data = out->len;
    encode_padded(out, tx->script_data);
    for (size_t i = 0; i < tx->storage_slots->len; i++)
        fields_encode(&g_array_index(tx->storage_slots, struct tx_storage_slot, i),
                      tx_storage_slot_fields, out);
    for (enum tx_policy policy = 0; policy < POLICY_COUNT; policy++) {
        if (tx_has_policy(tx, policy))
            encode_word(out, tx->policies[policy]);
    }
    encode_lists(tx, &offsets, out);
    if (layout)
        *layout = offsets;
    else
        tx_layout_clear(&offsets);
    return g_byte_array_free_to_bytes(out);
}

void tx_layout_clear(struct tx_layout *layout)
{
    g_clear_pointer(&layout->inputs, g_array_unref);
    g_clear_pointer(&layout->outputs, g_array_unref);
    g_clear_pointer(&layout->witnesses, g_array_unref);
}

struct counts {
    uint64_t script, script_data, storage_slots, inputs, outputs, witnesses;
};

static bool decode_head(struct tx *tx, struct cursor *cursor, struct counts *counts)
{
    if (!fields_decode(tx, tx_body_fields[tx->kind], cursor))
        return false;
    if (tx->kind == TX_SCRIPT) {
        counts->script = cursor_be(cursor, 8);
        counts->script_data = cursor_be(cursor, 8);
    } else if (tx->kind == TX_CREATE) {
        counts->storage_slots = cursor_be(cursor, 8);
    }
    tx->policy_bits = cursor_be(cursor, 8);
    counts->inputs = cursor_be(cursor, 8);
    counts->outputs = cursor_be(cursor, 8);
    counts->witnesses = cursor_be(cursor, 8);
    return tx->policy_bits >> POLICY_COUNT == 0 &&
           MAX(MAX(counts->inputs, counts->outputs), counts->witnesses) <= UINT16_MAX;
}

static bool decode_input(struct tx *tx, struct cursor *cursor)
{
    uint64_t kind = cursor_be(cursor, 8);
    if (kind >= G_N_ELEMENTS(tx_input_fields))
        return false;
    struct tx_input input = {.kind = (enum tx_input_kind)kind};
    bool valid = fields_decode(&input, tx_input_fields[kind], cursor);
    // What the other kind of authorization would use does not count.
    if (tx_bytes_size(input.predicate) > 0) {
        input.witness_index = 0;
    } else {
        input.predicate_gas_used = 0;
        g_clear_pointer(&input.predicate_data, g_bytes_unref);
    }
    g_array_append_val(tx->inputs, input);
    return valid;
}

static bool decode_output(struct tx *tx, struct cursor *cursor)
{
    uint64_t kind = cursor_be(cursor, 8);
    if (kind >= G_N_ELEMENTS(tx_output_fields))
        return false;
    struct tx_output output = {.kind = (enum tx_output_kind)kind};
    bool valid = fields_decode(&output, tx_output_fields[kind], cursor);
    g_array_append_val(tx->outputs, output);
    return valid;
}

static bool decode_fields(struct tx *tx, struct cursor *cursor)
{
    struct counts counts = {0};
    bool valid = decode_head(tx, cursor, &counts);
    if (!valid)
        return false;
    tx->script = decode_padded(cursor, counts.script);
    tx->script_data = decode_padded(cursor, counts.script_data);
    for (uint64_t i = 0; i < counts.storage_slots && !cursor->overrun; i++) {
        struct tx_storage_slot slot = {0};
        fields_decode(&slot, tx_storage_slot_fields, cursor);
        g_array_append_val(tx->storage_slots, slot);
    }
    for (enum tx_policy policy = 0; policy < POLICY_COUNT; policy++)
        tx->policies[policy] = tx_has_policy(tx, policy) ? cursor_be(cursor, 8) : 0;
    for (uint64_t i = 0; valid && i < counts.inputs && !cursor->overrun; i++)
        valid = decode_input(tx, cursor);
    for (uint64_t i = 0; valid && i < counts.outputs && !cursor->overrun; i++)
        valid = decode_output(tx, cursor);
    for (uint64_t i = 0; valid && i < counts.witnesses && !cursor->overrun; i++) {
        GBytes *witness = decode_padded(cursor, cursor_be(cursor, 8));
        if (witness)
            g_ptr_array_add(tx->witnesses, witness);
    }
    return valid;
}

struct tx *tx_decode(const uint8_t *bytes, size_t size, GError **error)
{
    struct cursor cursor = {.data = bytes, .size = size};
    uint64_t kind = cursor_be(&cursor, 8);
    if (kind > TX_BLOB)
        return error_null(error, "unknown kind of transaction %" G_GUINT64_FORMAT, kind);
    g_autoptr(tx) tx = tx_create((enum tx_kind)kind);
    if (!tx_body_fields[kind])
        return g_steal_pointer(&tx);
    if (!decode_fields(tx, &cursor))
        return error_null(error, "the transaction has a number out of range before byte %zu",
                          cursor.offset);
    if (cursor.overrun)
        return error_null(error, "the transaction is cut short at byte %zu", size);
    if (cursor_left(&cursor) > 0)
        return error_null(error, "%zu bytes follow the transaction", cursor_left(&cursor));
    return g_steal_pointer(&tx);
}
