#include "host/failure/last_logs.h"

// The last `count` receipts, if all are logs of the failing contract. Otherwise none.
static GArray *last_logs(const struct inquiry *inquiry, unsigned count)
{
    GArray *logs = session_last_receipts(inquiry->session, count);
    bool fit = logs->len == count;
    for (size_t i = 0; i < logs->len; i++) {
        const struct receipt *log = &g_array_index(logs, struct receipt, i);
        fit &= (log->kind == RECEIPT_LOG_DATA || log->kind == RECEIPT_LOG) &&
               b256_equal(&log->id, &inquiry->stack->frames->contract);
    }
    return fit ? logs : g_array_set_size(logs, 0);
}

void say_last_log(struct inquiry *inquiry)
{
    g_autoptr(GArray) logs = last_logs(inquiry, 1);
    if (logs->len == 0)
        return;
    const struct receipt *log = (const struct receipt *)logs->data;
    inquiry_say(inquiry, ": ");
    receipt_append_log(inquiry->session, log, inquiry->summary);
    const struct code *code = inquiry->stack->frames->code;
    const char *message =
        code && log->data
            ? abi_log_error_message(code->abi, log->rb, g_bytes_get_data(log->data, NULL),
                                    g_bytes_get_size(log->data))
            : NULL;
    if (message)
        inquiry_say(inquiry, ": %s", message);
}

void say_last_two_logs(struct inquiry *inquiry, const char *relation)
{
    g_autoptr(GArray) logs = last_logs(inquiry, 2);
    for (size_t i = 0; i < logs->len; i++) {
        inquiry_say(inquiry, "%s", i == 0 ? ": " : relation);
        receipt_append_log(inquiry->session, &g_array_index(logs, struct receipt, i),
                           inquiry->summary);
    }
}
