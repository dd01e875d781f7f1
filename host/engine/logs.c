// Logs and `__dbg` output, decoded as they happen.
#include "host/engine/internal.h"
#include "host/engine/scope.h"
#include "host/model/code.h"

enum { PRINTED_LINE_LIMIT = 65536 };

// A receipt names the contract whose storage is in use. In a proxy, that is not whose code runs.
static const struct code *logging_code(const struct session *session, const struct receipt *receipt)
{
    const struct code *own = session_find_code(session, receipt->id.bytes);
    if (own && receipt->pc - receipt->is < own->size)
        return own;
    for (size_t i = 0; i < session->catalog.codes->len; i++) {
        const struct code *code = session->catalog.codes->pdata[i];
        if (code != own && abi_logged_type(code->abi, receipt->rb))
            return code;
    }
    return NULL;
}

void receipt_append_log(const struct session *session, const struct receipt *receipt, GString *out)
{
    if (receipt->kind == RECEIPT_LOG) {
        g_string_append_printf(out, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
                               receipt->ra, receipt->rb, receipt->rc, receipt->rd);
        return;
    }
    const struct code *code = logging_code(session, receipt);
    size_t size = 0;
    const uint8_t *data = receipt->data ? g_bytes_get_data(receipt->data, &size) : NULL;
    abi_format_log(code ? code->abi : NULL, receipt->rb, data, size, out);
}

// The user's line that the log was inlined into, if it was.
static void locate_log(struct session *session, const struct receipt *receipt, struct event *event)
{
    const struct code *code = logging_code(session, receipt);
    uint64_t base = receipt->is;
    if (code != session_find_code(session, receipt->id.bytes) &&
        session_code_at(session, receipt->pc, &base) != code)
        return;
    const struct model_row *row = code_row(code, (uint32_t)(receipt->pc - base));
    const struct model_position *position = row ? row_user_position(code->model, row, false) : NULL;
    if (position) {
        event->file = &code->model->files[position->file];
        event->line = position->line;
    }
}

static bool is_in_standard_file(const struct model *model, uint32_t scope, const char *path_end)
{
    uint32_t file =
        scope == MODEL_NONE ? MODEL_NONE : model_function_of(model, scope)->declaration.file;
    return file != MODEL_NONE && model->files[file].origin == ORIGIN_STANDARD_LIBRARY &&
           g_str_has_suffix(model->files[file].path, path_end);
}

// Whether the instruction logs, or calls a compiled copy of `log`.
static bool leads_to_log(const struct code *code, uint32_t offset)
{
    uint32_t target;
    if (!(code_row(code, offset)->flags & ROW_CALL))
        return offset < code->size && code->bytes[offset] == OP_LOGD;
    const struct model_row *entry =
        model_call_target(code->model, offset, &target) ? code_row(code, target) : NULL;
    return entry && is_in_standard_file(code->model, model_root_of(code->model, entry->scope),
                                        "/logging.sw");
}

// One copy of `log` may serve the user and the assertions, so only a stop can tell them apart.
void logs_meet_code(struct session *session, const struct code *code)
{
    const struct model *model = code->model;
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct link_range));
    for (uint32_t i = 0; model && i < model->row_count; i++) {
        if (!leads_to_log(code, i * INSTRUCTION_SIZE))
            continue;
        FOR_EACH_SCOPE (scope, model, &model->rows[i]) {
            if (is_in_standard_file(model, scope, "/assert.sw")) {
                ranges_add(ranges, i * INSTRUCTION_SIZE);
                break;
            }
        }
    }
    trap_instructions(session, TRAP_OPERAND_LOG, code, (struct link_range *)ranges->data,
                      ranges->len, NULL);
}

void logs_add_receipt(struct session *session, const struct receipt *receipt)
{
    if (receipt->kind != RECEIPT_LOG && receipt->kind != RECEIPT_LOG_DATA)
        return;
    bool is_operand = session->logs_operand;
    session->logs_operand = false;
    if (is_operand && session->settings.stop_on_failure && !session->settings.stop_on_log)
        return;
    logs_flush(session);
    g_autoptr(GString) text = g_string_new(NULL);
    receipt_append_log(session, receipt, text);
    struct event event = {.kind = EVENT_OUTPUT, .output = OUTPUT_LOG, .text = text->str};
    locate_log(session, receipt, &event);
    session_emit(session, &event);
}

static void emit_printed(struct session *session)
{
    session_emit(session, &(struct event){.kind = EVENT_OUTPUT,
                                          .output = OUTPUT_DEBUG,
                                          .text = session->printed->str});
    g_string_truncate(session->printed, 0);
}

void logs_add_printed(struct session *session, GBytes *text)
{
    size_t size;
    const char *bytes = g_bytes_get_data(text, &size);
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] == '\0')
            g_string_append(session->printed, "\\0");
        else if (bytes[i] != '\n')
            g_string_append_c(session->printed, bytes[i]);
        if (bytes[i] == '\n' || session->printed->len >= PRINTED_LINE_LIMIT)
            emit_printed(session);
    }
}

void logs_flush(struct session *session)
{
    if (session->printed->len > 0)
        emit_printed(session);
}

GArray *session_last_receipts(struct session *session, uint32_t count)
{
    GArray *receipts = receipt_array_create();
    uint32_t made = session_stop(session)->receipts;
    count = MIN(count, made);
    if (count > 0 && !link_read_receipts(session->link, made - count, count, receipts, NULL))
        g_array_set_size(receipts, 0);
    return receipts;
}
