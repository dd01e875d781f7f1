#include "host/failure/last_logs.h"

#include "host/failure/in_library.h"
#include "host/failure/operands.h"
#include "host/value/value.h"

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

// forc writes no ABI for a library, so the logs of its tests have no types. But these functions log
// their last parameters, which have. NULL if that is not needed, or of no help.
static const char *logged_parameter(struct inquiry *inquiry, size_t from_last)
{
    const struct frame *frame;
    enum library_raiser raiser = find_raiser(inquiry->stack, &frame);
    struct invocation logger;
    if (raiser == RAISER_NONE || raiser == RAISER_REVERT || raiser == RAISER_EXPECT_RESULT ||
        !invocation_of_frame(inquiry, frame, &logger) || frame->code->abi)
        return NULL;
    const char *text = operand_find_parameter(&logger, from_last);
    // A generic type may have only its layout, as a tuple, which says no more than the bytes do.
    return text && text[0] != '(' ? text : NULL;
}

static void say_log(struct inquiry *inquiry, const GArray *logs, size_t index)
{
    const char *parameter = logged_parameter(inquiry, logs->len - 1 - index);
    if (parameter)
        inquiry_say(inquiry, "%s", parameter);
    else
        receipt_append_log(inquiry->session, &g_array_index(logs, struct receipt, index),
                           inquiry->summary);
}

void say_last_log(struct inquiry *inquiry, const char *lead)
{
    g_autoptr(GArray) logs = last_logs(inquiry, 1);
    if (logs->len == 0)
        return;
    const struct receipt *log = (const struct receipt *)logs->data;
    inquiry_say(inquiry, "%s", lead);
    say_log(inquiry, logs, 0);
    g_autoptr(value_context) keeper = value_context_create_empty();
    const char *message =
        value_error_message(receipt_log(inquiry->session, log, keeper, &(bool){0}));
    if (message)
        inquiry_say(inquiry, ": %s", message);
}

void say_last_two_logs(struct inquiry *inquiry, const char *relation)
{
    g_autoptr(GArray) logs = last_logs(inquiry, 2);
    for (size_t i = 0; i < logs->len; i++) {
        inquiry_say(inquiry, "%s", i == 0 ? ": " : relation);
        say_log(inquiry, logs, i);
    }
}
