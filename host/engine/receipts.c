// Receipts in words, and from the last of them how the program ended.
#include "common/text.h"
#include "common/tx/b256_text.h"
#include "common/tx/release.h"
#include "common/tx/tx.h"
#include "host/engine/internal.h"
#include "host/value/encoding.h"
#include "host/value/id_names.h"

static void append_id_as(GString *out, const struct id_names *names, enum id_kind kind,
                         const struct b256 *id)
{
    if (names)
        id_append_short(names, kind, id, out);
    else
        g_string_append(out, B256_TEXT(id));
}

struct b256 receipt_asset(const struct receipt *receipt)
{
    if (receipt->kind != RECEIPT_MINT && receipt->kind != RECEIPT_BURN)
        return receipt->asset_id;
    return b256_sha256_pair(&receipt->id, sizeof receipt->id, &receipt->asset_id,
                            sizeof receipt->asset_id);
}

void receipt_append_coins(const struct receipt *receipt, const struct id_names *names, GString *out)
{
    if (receipt->kind == RECEIPT_MESSAGE_OUT) {
        g_string_append_printf(out, "a message of %" PRIu64 " bytes and %" PRIu64 " coins to ",
                               receipt->len, receipt->val);
        append_id_as(out, names, ID_ANY, &receipt->to);
        return;
    }
    bool is_transfer = receipt->kind == RECEIPT_TRANSFER || receipt->kind == RECEIPT_TRANSFER_OUT;
    struct b256 asset = receipt_asset(receipt);
    g_string_append_printf(out, "%" PRIu64 " coins of ", receipt->val);
    append_id_as(out, names, ID_ASSET, &asset);
    if (is_transfer) {
        g_string_append(out, receipt->kind == RECEIPT_TRANSFER ? " to contract " : " to address ");
        append_id_as(out, names, ID_ANY, &receipt->to);
    } else {
        append_id_as(g_string_append(out, ", sub id "), names, ID_ANY, &receipt->asset_id);
    }
}

struct value *receipt_result(const struct receipt *receipt, const struct abi_function *function,
                             struct value_context *keeper)
{
    if (function ? shape_is_unit(function->output)
                 : receipt->kind == RECEIPT_RETURN_DATA && receipt->len == 0)
        return NULL;
    uint64_t word = GUINT64_TO_BE(receipt->val);
    if (receipt->kind == RECEIPT_RETURN)
        return value_decode(keeper, &shape_u64, &word, sizeof word, NULL);
    return value_decode_or_bytes(keeper, function ? function->output : NULL,
                                 tx_bytes_data(receipt->data), tx_bytes_size(receipt->data));
}

// Only a script's result has a known type: a contract's receipt does not name the method.
static void append_returned(const struct session *session, const struct receipt *receipt,
                            GString *out)
{
    const struct code *code = session_find_code(session, receipt->id.bytes);
    bool is_main = code && code->kind == FUELDBG_CODE_SCRIPT && receipt->kind != RECEIPT_RETURN;
    g_autoptr(value_context) keeper = value_context_create_empty();
    struct value *result =
        receipt_result(receipt, is_main ? abi_find_function(code->abi, "main") : NULL, keeper);
    if (result)
        value_format(result, NULL, out);
    else
        g_string_append(out, "()");
}

static void append_receipt(const struct session *session, const struct receipt *receipt,
                           GString *out)
{
    const struct code *callee = session_find_code(session, receipt->to.bytes);
    switch (receipt->kind) {
    case RECEIPT_CALL:
        g_string_append_printf(out, "%s with %" PRIu64 " coins and %" PRIu64 " gas",
                               callee ? callee->name : "a contract", receipt->val, receipt->gas);
        break;
    case RECEIPT_RETURN:
    case RECEIPT_RETURN_DATA:
        append_returned(session, receipt, out);
        break;
    case RECEIPT_LOG:
    case RECEIPT_LOG_DATA:
        receipt_append_log(session, receipt, out);
        break;
    case RECEIPT_PANIC:
        g_string_append(out, panic_reason_name(receipt->reason));
        break;
    case RECEIPT_REVERT:
        g_string_append_printf(out, "code 0x%" PRIx64, receipt->ra);
        break;
    case RECEIPT_SCRIPT_RESULT:
        g_string_append_printf(out, "%" PRIu64 " gas", receipt->gas);
        break;
    default:
        receipt_append_coins(receipt, NULL, out);
    }
}

uint32_t session_receipt_count(const struct session *session)
{
    bool is_still = session->state == SESSION_STOPPED || session->state == SESSION_ENDED;
    return is_still ? session_stop(session)->receipts : 0;
}

GArray *session_receipt_facts(struct session *session, uint32_t first, uint32_t end)
{
    GArray *facts = facts_create();
    g_autoptr(GArray) receipts = receipt_array_create();
    if (first >= end || !link_read_receipts(session->link, first, end - first, receipts, NULL))
        return facts;
    for (size_t i = 0; i < receipts->len; i++) {
        const struct receipt *receipt = &g_array_index(receipts, struct receipt, i);
        g_autofree char *name =
            g_strdup_printf("%zu %s", first + i, receipt_kind_name(receipt->kind));
        g_autoptr(GString) value = g_string_new(NULL);
        append_receipt(session, receipt, value);
        facts_add(facts, name, "%s", value->str);
    }
    return facts;
}

// A script that the user is not debugging, as the empty one beside a predicate.
static bool is_predicate_run(const struct session *session)
{
    bool has_predicate = false, has_script = false;
    for (size_t i = 0; i < session->catalog.codes->len; i++) {
        const struct code *code = session->catalog.codes->pdata[i];
        has_predicate |= code->kind == FUELDBG_CODE_PREDICATE;
        has_script |= code->kind == FUELDBG_CODE_SCRIPT && code->size > 2 * INSTRUCTION_SIZE;
    }
    return has_predicate && !has_script;
}

static void append_failure(const struct session *session, const struct receipt *last, GString *out)
{
    if (session->failure)
        g_string_append(out, session->failure->summary);
    else if (session_stop(session)->phase == FUELDBG_REJECTED)
        g_string_append(out, "the predicate returned false");
    else if (last->kind == RECEIPT_PANIC)
        g_string_append_printf(out, "VM panic %s", panic_reason_name(last->reason));
    else
        g_string_append_printf(out, "reverted with code %" PRIu64, last->ra);
}

const struct outcome *outcome_describe(struct session *session)
{
    struct outcome *outcome = ARENA_NEW(session->arena, struct outcome, 1);
    outcome->failed = session_stop(session)->phase != FUELDBG_SUCCEEDED;
    outcome->failure = outcome->failed ? session->failure : NULL;
    g_autoptr(GArray) receipts = session_last_receipts(session, 2);
    struct receipt last = {.kind = RECEIPT_RETURN_DATA};
    if (receipts->len == 2) {
        last = g_array_index(receipts, struct receipt, 0);
        outcome->gas_used = g_array_index(receipts, struct receipt, 1).gas;
    }
    outcome->revert_code = last.kind == RECEIPT_REVERT ? last.ra : 0;
    outcome->is_unsupported =
        last.kind == RECEIPT_PANIC && vm_panic_is_lack(last.reason, last.instruction);

    g_autoptr(GString) text = g_string_new(outcome->failed ? "failed: " : "returned ");
    if (outcome->failed)
        append_failure(session, &last, text);
    else if (is_predicate_run(session))
        g_string_append(text, "true");
    else
        append_returned(session, &last, text);
    outcome->text = arena_adopt(session->arena, text_one_line(text->str), g_free);
    return outcome;
}
