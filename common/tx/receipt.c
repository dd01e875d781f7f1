// Receipts and their JSON.
#include "common/tx/receipt.h"

#include "common/tx/fields.h"
#include "common/tx/tx_json.h"

static const char *const kind_names[RECEIPT_KIND_COUNT + 1] = {
    "Call",     "Return",      "ReturnData",   "Panic",      "Revert", "Log",  "LogData",
    "Transfer", "TransferOut", "ScriptResult", "MessageOut", "Mint",   "Burn",
};

static const char *const result_names[] = {"Success", "Revert", "Panic", NULL};

#define NAMED(member, type, name) FIELD(receipt, member, type, name)
#define HASH(member) NAMED(member, B256, #member)
#define WORD(member) NAMED(member, U64, #member)
#define FIELDS(...) ((const struct field[]){__VA_ARGS__, {0}})
#define AMOUNT NAMED(val, U64, "amount")
#define TRANSFER_FIELDS FIELDS(HASH(id), HASH(to), AMOUNT, HASH(asset_id), WORD(pc), WORD(is))
#define SUPPLY_FIELDS                                                                              \
    FIELDS(NAMED(asset_id, B256, "sub_id"), NAMED(id, B256, "contract_id"), WORD(val), WORD(pc),   \
           WORD(is))

const struct field *const receipt_fields[] = {
    [RECEIPT_CALL] = FIELDS(HASH(id), HASH(to), AMOUNT, HASH(asset_id), WORD(gas), WORD(param1),
                            WORD(param2), WORD(pc), WORD(is)),
    [RECEIPT_RETURN] = FIELDS(HASH(id), WORD(val), WORD(pc), WORD(is)),
    [RECEIPT_RETURN_DATA] =
        FIELDS(HASH(id), WORD(ptr), WORD(len), HASH(digest), WORD(pc), WORD(is)),
    [RECEIPT_PANIC] = FIELDS(HASH(id), WORD(pc), WORD(is)),
    [RECEIPT_REVERT] = FIELDS(HASH(id), WORD(ra), WORD(pc), WORD(is)),
    [RECEIPT_LOG] = FIELDS(HASH(id), WORD(ra), WORD(rb), WORD(rc), WORD(rd), WORD(pc), WORD(is)),
    [RECEIPT_LOG_DATA] = FIELDS(HASH(id), WORD(ra), WORD(rb), WORD(ptr), WORD(len), HASH(digest),
                                WORD(pc), WORD(is)),
    [RECEIPT_TRANSFER] = TRANSFER_FIELDS,
    [RECEIPT_TRANSFER_OUT] = TRANSFER_FIELDS,
    [RECEIPT_SCRIPT_RESULT] = FIELDS(NAMED(gas, U64, "gas_used")),
    [RECEIPT_MESSAGE_OUT] = FIELDS(NAMED(id, B256, "sender"), NAMED(to, B256, "recipient"), AMOUNT,
                                   NAMED(asset_id, B256, "nonce"), WORD(len), HASH(digest)),
    [RECEIPT_MINT] = SUPPLY_FIELDS,
    [RECEIPT_BURN] = SUPPLY_FIELDS,
};

void receipt_clear(struct receipt *receipt)
{
    g_clear_pointer(&receipt->data, g_bytes_unref);
}

GArray *receipt_array_create(void)
{
    GArray *receipts = g_array_new(FALSE, FALSE, sizeof(struct receipt));
    g_array_set_clear_func(receipts, (GDestroyNotify)receipt_clear);
    return receipts;
}

const char *receipt_kind_name(enum receipt_kind kind)
{
    return kind_names[kind];
}

bool receipt_kind_has_data(enum receipt_kind kind)
{
    return kind == RECEIPT_RETURN_DATA || kind == RECEIPT_LOG_DATA || kind == RECEIPT_MESSAGE_OUT;
}

static bool read_panic(const struct json *fields, struct receipt *receipt, GError **error)
{
    const struct json *reason = json_get(fields, "reason");
    const char *name = json_need_string(reason, "reason", error);
    uint64_t instruction;
    if (!name || !json_need_u64(reason, "instruction", &instruction, error))
        return false;
    if (!panic_reason_from_name(name, &receipt->reason))
        return error_fail(error, "unknown panic reason \"%s\"", name);
    receipt->instruction = (uint32_t)instruction;
    receipt->has_contract_id = !json_is_absent(json_get(fields, "contract_id"));
    return !receipt->has_contract_id ||
           fields_read_b256(fields, "contract_id", &receipt->to, error);
}

static bool read_other_fields(const struct json *fields, struct receipt *receipt, GError **error)
{
    if (receipt->kind == RECEIPT_PANIC)
        return read_panic(fields, receipt, error);
    if (receipt->kind == RECEIPT_SCRIPT_RESULT) {
        unsigned result;
        const char *name = json_need_string(fields, "result", error);
        if (!name || !fields_find_name(result_names, name, &result, error))
            return false;
        receipt->result = result;
    }
    if (!receipt_kind_has_data(receipt->kind) || json_is_absent(json_get(fields, "data")))
        return true;
    receipt->data = fields_read_bytes(fields, "data", error);
    return receipt->data != NULL;
}

bool receipt_from_json(const struct json *json, struct receipt *ret, GError **error)
{
    unsigned kind;
    const struct json *fields = fields_untag(json, error);
    if (!fields || !fields_find_name(kind_names, fields->key, &kind, error))
        return false;
    struct receipt receipt = {.kind = kind};
    if (!fields_read_json(&receipt, receipt_fields[kind], 0, fields, error) ||
        !read_other_fields(fields, &receipt, error))
        return false;
    *ret = receipt;
    return true;
}

static void write_panic(struct json_writer *writer, const struct receipt *receipt)
{
    json_begin_object(writer, "reason");
    json_put_string(writer, "reason", panic_reason_name(receipt->reason));
    json_put_u64(writer, "instruction", receipt->instruction);
    json_end_object(writer);
    if (receipt->has_contract_id)
        json_put_hex(writer, "contract_id", &receipt->to, sizeof(receipt->to));
    else
        json_put_null(writer, "contract_id");
}

void receipt_write_json(struct json_writer *writer, const char *key, const struct receipt *receipt)
{
    json_begin_object(writer, key);
    json_begin_object(writer, kind_names[receipt->kind]);
    if (receipt->kind == RECEIPT_SCRIPT_RESULT)
        json_put_string(writer, "result", result_names[receipt->result]);
    fields_write_json(receipt, receipt_fields[receipt->kind], writer);
    if (receipt->kind == RECEIPT_PANIC)
        write_panic(writer, receipt);
    else if (receipt->data)
        fields_write_bytes(writer, "data", receipt->data);
    else if (receipt_kind_has_data(receipt->kind))
        json_put_null(writer, "data");
    json_end_object(writer);
    json_end_object(writer);
}
