#include "common/tx/receipt_bytes.h"

#include "common/bytes.h"

// A member of struct receipt. Numbers are big-endian words, whatever their size there.
struct member {
    uint16_t offset, size;
};

#define M(name)                                                                                    \
    {                                                                                              \
        offsetof(struct receipt, name), sizeof(((struct receipt *)0)->name)                        \
    }

enum { MAX_MEMBERS = 9 };

// The canonical order, up to a member of size 0.
static const struct member layouts[RECEIPT_KIND_COUNT][MAX_MEMBERS + 1] = {
    [RECEIPT_CALL] = {M(id), M(to), M(val), M(asset_id), M(gas), M(param1), M(param2), M(pc),
                      M(is)},
    [RECEIPT_RETURN] = {M(id), M(val), M(pc), M(is)},
    [RECEIPT_RETURN_DATA] = {M(id), M(ptr), M(len), M(digest), M(pc), M(is)},
    [RECEIPT_PANIC] = {M(id), M(instruction), M(pc), M(is)},
    [RECEIPT_REVERT] = {M(id), M(ra), M(pc), M(is)},
    [RECEIPT_LOG] = {M(id), M(ra), M(rb), M(rc), M(rd), M(pc), M(is)},
    [RECEIPT_LOG_DATA] = {M(id), M(ra), M(rb), M(ptr), M(len), M(digest), M(pc), M(is)},
    [RECEIPT_TRANSFER] = {M(id), M(to), M(val), M(asset_id), M(pc), M(is)},
    [RECEIPT_TRANSFER_OUT] = {M(id), M(to), M(val), M(asset_id), M(pc), M(is)},
    [RECEIPT_SCRIPT_RESULT] = {M(result), M(gas)},
    [RECEIPT_MESSAGE_OUT] = {M(id), M(to), M(val), M(asset_id), M(len), M(digest)},
    [RECEIPT_MINT] = {M(asset_id), M(id), M(val), M(pc), M(is)},
    [RECEIPT_BURN] = {M(asset_id), M(id), M(val), M(pc), M(is)},
};

static bool has_data(enum receipt_kind kind)
{
    return kind == RECEIPT_RETURN_DATA || kind == RECEIPT_LOG_DATA || kind == RECEIPT_MESSAGE_OUT;
}

static void append_word(GByteArray *out, uint64_t value)
{
    uint8_t bytes[8];
    store_be64(bytes, value);
    g_byte_array_append(out, bytes, sizeof bytes);
}

size_t receipt_encode(const struct receipt *receipt, GByteArray *out)
{
    size_t start = out->len;
    append_word(out, receipt->kind);
    for (const struct member *member = layouts[receipt->kind]; member->size; member++) {
        const void *at = (const uint8_t *)receipt + member->offset;
        if (member->size == sizeof(struct b256))
            g_byte_array_append(out, at, member->size);
        else
            append_word(out, member->size == 8 ? *(const uint64_t *)at : *(const uint32_t *)at);
    }
    size_t canonical = out->len - start;

    if (receipt->data)
        g_byte_array_append(out, g_bytes_get_data(receipt->data, NULL),
                            (guint)g_bytes_get_size(receipt->data));
    if (receipt->kind == RECEIPT_PANIC)
        g_byte_array_append(out, &(uint8_t){(uint8_t)receipt->reason}, 1);
    if (receipt->has_contract_id)
        g_byte_array_append(out, receipt->to.bytes, sizeof(receipt->to));
    return canonical;
}

static void take_member(struct cursor *cursor, const struct member *member, struct receipt *receipt)
{
    void *at = (uint8_t *)receipt + member->offset;
    if (member->size == 8) {
        *(uint64_t *)at = cursor_be(cursor, 8);
    } else if (member->size == 4) {
        *(uint32_t *)at = (uint32_t)cursor_be(cursor, 8);
    } else {
        const uint8_t *bytes = cursor_take(cursor, member->size);
        if (bytes)
            memcpy(at, bytes, member->size);
    }
}

bool receipt_decode(const uint8_t *bytes, size_t size, struct receipt *ret, GError **error)
{
    struct cursor cursor = {.data = bytes, .size = size};
    uint64_t kind = cursor_be(&cursor, 8);
    if (kind >= RECEIPT_KIND_COUNT)
        return error_fail(error, "a receipt is of the unknown type %" G_GUINT64_FORMAT, kind);
    struct receipt receipt = {.kind = (enum receipt_kind)kind};
    for (const struct member *member = layouts[kind]; member->size; member++)
        take_member(&cursor, member, &receipt);
    if (kind == RECEIPT_PANIC) {
        receipt.reason = (enum panic_reason)cursor_be(&cursor, 1);
        receipt.has_contract_id = cursor_left(&cursor) > 0;
        if (receipt.has_contract_id)
            take_member(&cursor, &(struct member)M(to), &receipt);
    }
    if (cursor.overrun)
        return error_fail(error, "a receipt is cut short");
    if ((unsigned)receipt.result > SCRIPT_PANIC)
        return error_fail(error, "a receipt has the unknown result %u", (unsigned)receipt.result);
    if (has_data(receipt.kind))
        receipt.data = g_bytes_new(bytes + cursor.offset, cursor_left(&cursor));
    *ret = receipt;
    return true;
}
