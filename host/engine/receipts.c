// Receipts in words, and from the last of them how the program ended.
#include "common/text.h"
#include "common/tx/release.h"
#include "host/engine/internal.h"

static void append_id(GString *out, const char *before, const struct b256 *id)
{
    g_string_append_printf(out, "%s0x", before);
    text_append_hex(out, id->bytes, sizeof *id);
}

// Only a script's result has a known type: a contract's receipt does not name the method.
static void append_returned(const struct session *session, const struct receipt *receipt,
                            GString *out)
{
    const struct code *code = session_find_code(session, receipt->id.bytes);
    const struct abi_function *main =
        code && code->kind == FUELDBG_CODE_SCRIPT ? abi_find_function(code->abi, "main") : NULL;
    size_t size = 0;
    const uint8_t *data = receipt->data ? g_bytes_get_data(receipt->data, &size) : NULL;
    if (receipt->kind == RECEIPT_RETURN) {
        g_string_append_printf(out, "%" PRIu64, receipt->val);
    } else if (size == 0) {
        g_string_append(out, "()");
    } else if (!main || !abi_format_value(main->output, data, size, NULL, out)) {
        g_string_append(out, "0x");
        text_append_hex(out, data, size);
    }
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
    case RECEIPT_MINT:
    case RECEIPT_BURN:
        g_string_append_printf(out, "%" PRIu64, receipt->val);
        append_id(out, " of sub id ", &receipt->asset_id);
        break;
    default:
        g_string_append_printf(out, "%" PRIu64, receipt->val);
        if (receipt->kind != RECEIPT_MESSAGE_OUT)
            append_id(out, " of ", &receipt->asset_id);
        append_id(out, " to ", &receipt->to);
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
