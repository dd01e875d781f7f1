#include "common/tx/receipt_bytes.h"

#include "common/tx/fields.h"
#include "common/tx/tx.h"

// A panic has its instruction after its first field, the id.
static const struct field panic_id[] = {FIELD(receipt, id, B256, "id"), {0}};

static const struct field *later_fields(enum receipt_kind kind)
{
    return receipt_fields[kind] + (kind == RECEIPT_PANIC);
}

size_t receipt_encode(const struct receipt *receipt, GByteArray *out)
{
    size_t start = out->len;
    encode_word(out, receipt->kind);
    if (receipt->kind == RECEIPT_PANIC) {
        fields_encode(receipt, panic_id, out);
        encode_word(out, receipt->instruction);
    } else if (receipt->kind == RECEIPT_SCRIPT_RESULT) {
        encode_word(out, receipt->result);
    }
    fields_encode(receipt, later_fields(receipt->kind), out);
    size_t canonical = out->len - start;

    g_byte_array_append(out, tx_bytes_data(receipt->data), (guint)tx_bytes_size(receipt->data));
    if (receipt->kind == RECEIPT_PANIC)
        g_byte_array_append(out, &(uint8_t){(uint8_t)receipt->reason}, 1);
    if (receipt->has_contract_id)
        g_byte_array_append(out, receipt->to.bytes, sizeof(receipt->to));
    return canonical;
}

bool receipt_decode(const uint8_t *bytes, size_t size, struct receipt *ret, GError **error)
{
    struct cursor cursor = {.data = bytes, .size = size};
    uint64_t kind = cursor_be(&cursor, 8);
    if (kind >= RECEIPT_KIND_COUNT)
        return error_fail(error, "a receipt is of the unknown type %" G_GUINT64_FORMAT, kind);
    struct receipt receipt = {.kind = (enum receipt_kind)kind};
    if (kind == RECEIPT_PANIC) {
        fields_decode(&receipt, panic_id, &cursor);
        receipt.instruction = (uint32_t)cursor_be(&cursor, 8);
    } else if (kind == RECEIPT_SCRIPT_RESULT) {
        receipt.result = (enum script_result)cursor_be(&cursor, 8);
    }
    fields_decode(&receipt, later_fields(receipt.kind), &cursor);
    if (kind == RECEIPT_PANIC) {
        receipt.reason = (enum panic_reason)cursor_be(&cursor, 1);
        receipt.has_contract_id = cursor_left(&cursor) > 0;
        const uint8_t *id =
            receipt.has_contract_id ? cursor_take(&cursor, sizeof(receipt.to)) : NULL;
        if (id)
            receipt.to = b256_load(id);
    }
    if (cursor.overrun)
        return error_fail(error, "a receipt is cut short");
    if ((unsigned)receipt.result > SCRIPT_PANIC)
        return error_fail(error, "a receipt has the unknown result %u", (unsigned)receipt.result);
    if (receipt_kind_has_data(receipt.kind))
        receipt.data = g_bytes_new(bytes + cursor.offset, cursor_left(&cursor));
    *ret = receipt;
    return true;
}
