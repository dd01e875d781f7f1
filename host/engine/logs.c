// Logs and `__dbg` output, decoded as they happen.
#include "host/engine/internal.h"
#include "host/engine/scope.h"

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
static void locate_log(const struct session *session, const struct receipt *receipt,
                       struct event *event)
{
    const struct code *code = session_find_code(session, receipt->id.bytes);
    const struct model_row *row = code_row(code, (uint32_t)(receipt->pc - receipt->is));
    const struct model_position *position = row ? row_user_position(code->model, row, false) : NULL;
    if (position) {
        event->file = &code->model->files[position->file];
        event->line = position->line;
    }
}

void logs_add_receipt(struct session *session, const struct receipt *receipt)
{
    if (receipt->kind != RECEIPT_LOG && receipt->kind != RECEIPT_LOG_DATA)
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
