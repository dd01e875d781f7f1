// Says in words why the program reverts.
#include "host/engine/failure.h"
#include "common/text.h"
#include "host/value/expression.h"

enum {
    MISSING_METHOD_CODE = 123,
    METHOD_NAME_LIMIT = 256,
    QUOTED_SOURCE_LIMIT = 200,
};

#define ASSERT_SIGNAL UINT64_C(0xffffffffffff0004)
#define ASSERT_EQ_SIGNAL UINT64_C(0xffffffffffff0003)

// Library functions that fail with a bare `revert(0)`. Each comes before those that it calls.
static const struct {
    const char *function;
    const char *type; // the start of the function's full name
    const char *meaning;
    bool has_log;
} bare_reverts[] = {
    {"::read", "StorageKey", "unwrap failed in a read of storage that was never written", false},
    {"::unwrap", "Option", "unwrap failed: the Option is None", false},
    {"::unwrap", "Result", "unwrap failed: the Result is Err", false},
    {"::expect", "Option", "expect failed: the Option is None", true},
    {"::expect", "Result", "expect failed: the Result is Err", true},
    {"::add", "u", "arithmetic overflow in an addition", false},
    {"::subtract", "u", "arithmetic underflow in a subtraction", false},
    {"::multiply", "u", "arithmetic overflow in a multiplication", false},
    {"::pow", "u", "arithmetic overflow in pow", false},
};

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

// Appends the logged value after a colon, and its #[error] message if it has one.
static void append_last_log(struct inquiry *inquiry)
{
    g_autoptr(GArray) logs = last_logs(inquiry, 1);
    if (logs->len == 0)
        return;
    const struct receipt *log = (const struct receipt *)logs->data;
    g_string_append(inquiry->summary, ": ");
    receipt_append_log(inquiry->session, log, inquiry->summary);
    const struct code *code = inquiry->stack->frames->code;
    const char *message =
        code && log->data
            ? abi_log_error_message(code->abi, log->rb, g_bytes_get_data(log->data, NULL),
                                    g_bytes_get_size(log->data))
            : NULL;
    if (message)
        g_string_append_printf(inquiry->summary, ": %s", message);
}

// The frame that called the innermost library function of that name, or NULL.
static const struct frame *caller_of(const struct stack *stack, const char *function)
{
    for (size_t i = 0; i + 1 < stack->count && stack->frames[i].is_library; i++) {
        if (g_strcmp0(stack->frames[i].function, function) == 0)
            return &stack->frames[i + 1];
    }
    return NULL;
}

// Appends, on one line, what stands between the parentheses of the frame's call.
static void append_call_arguments(const struct frame *frame, GString *out)
{
    const struct model_position *call = &frame->position;
    if (!frame->file || !frame->file->text || call->end <= call->start)
        return;
    const char *end = frame->file->text + call->end - 1;
    const char *open = memchr(frame->file->text + call->start, '(', call->end - call->start);
    if (!open || *end != ')' || end - open > QUOTED_SOURCE_LIMIT)
        return;
    g_string_append(out, ": ");
    for (const char *at = open + 1; at < end; at++) {
        if (!g_ascii_isspace(*at))
            g_string_append_c(out, *at);
        else if (out->str[out->len - 1] != ' ')
            g_string_append_c(out, ' ');
    }
    while (strchr(" ,", out->str[out->len - 1]))
        g_string_truncate(out, out->len - 1);
}

// The library function that the user's code called, if the failure lies inside one.
static const char *library_entry(const struct stack *stack)
{
    size_t count = 0;
    while (count < stack->count && stack->frames[count].is_library)
        count++;
    const struct frame *entry =
        count > 0 && count < stack->count ? &stack->frames[count - 1] : NULL;
    return entry && entry->file && entry->file->origin == ORIGIN_STANDARD_LIBRARY ? entry->function
                                                                                  : NULL;
}

static void explain_assert(struct inquiry *inquiry)
{
    const struct frame *caller = caller_of(inquiry->stack, "assert");
    if (!caller)
        return;
    if (caller->is_library && library_entry(inquiry->stack))
        g_string_append_printf(inquiry->summary, " in %s", library_entry(inquiry->stack));
    append_call_arguments(caller, inquiry->summary);
    explain_compared_values(inquiry, caller);
}

static void explain_comparison(struct inquiry *inquiry, const char *relation)
{
    g_autoptr(GArray) logs = last_logs(inquiry, 2);
    for (size_t i = 0; i < logs->len; i++) {
        g_string_append(inquiry->summary, i == 0 ? ": " : relation);
        receipt_append_log(inquiry->session, &g_array_index(logs, struct receipt, i),
                           inquiry->summary);
    }
}

// The first parameter of a contract call points to the method's name, after its length.
static void explain_missing_method(struct inquiry *inquiry)
{
    struct session *session = inquiry->session;
    const struct frame *top = inquiry->stack->frames;
    uint64_t address, length;
    char name[METHOD_NAME_LIMIT] = "";
    if (session_read_word(session, top->registers.values[REG_FP] + CALL_FRAME_PARAM1, &address) &&
        session_read_word(session, address, &length) && length < sizeof name &&
        session_read_memory(session, address + 8, name, length) == length && name[0])
        g_string_printf(inquiry->summary, "missing method: %s has no method `%s` (revert code 123)",
                        top->code ? top->code->name : "the contract", name);
}

static void explain_signal(struct inquiry *inquiry, const struct abi_signal *signal)
{
    inquiry->id = signal->name;
    g_string_append(inquiry->summary, signal->meaning);
    if (signal->code == MISSING_METHOD_CODE)
        explain_missing_method(inquiry);
    else if (signal->code == ASSERT_SIGNAL)
        explain_assert(inquiry);
    else if (signal->log_count == 2)
        explain_comparison(inquiry, signal->code == ASSERT_EQ_SIGNAL ? " != " : " == ");
    else if (signal->log_count == 1)
        append_last_log(inquiry);
    if (caller_of(inquiry->stack, "require"))
        explain_compared_values(inquiry, caller_of(inquiry->stack, "require"));
    if (signal->code != MISSING_METHOD_CODE)
        inquiry_add_detail(inquiry, "revert code 0x%" PRIx64 " (%s)", signal->code, signal->name);
}

static void add_abi_position(struct inquiry *inquiry, const char *verb,
                             const struct abi_position *at)
{
    inquiry_add_detail(inquiry, "%s %s at %s:%u:%u", verb, at->function ?: at->package ?: "??",
                       at->file ?: "??", at->line, at->column);
}

static void explain_panic(struct inquiry *inquiry, const struct abi_panic *panic)
{
    inquiry->id = "panic";
    g_string_append(inquiry->summary, "panic");
    if (panic->message)
        g_string_append_printf(inquiry->summary, ": %s", panic->message);
    else if (panic->has_log)
        append_last_log(inquiry);
    // With no object, the ABI's few positions are all the backtrace there is.
    if (inquiry->stack->frames->code->model)
        return;
    add_abi_position(inquiry, "in", &panic->position);
    for (size_t i = 0; i < panic->call_count; i++)
        add_abi_position(inquiry, "called by", &panic->calls[i]);
}

// `unwrap` logs nothing, but its frame may still hold the Result.
static void append_unwrapped_error(struct inquiry *inquiry, size_t index)
{
    const char *function = inquiry->stack->frames[index].function;
    if (!g_str_has_prefix(function, "Result") || !g_str_has_suffix(function, "::unwrap"))
        return;
    struct value_context *context = session_values(inquiry->session, index, NULL);
    struct value *payload = context ? value_evaluate(context, "self.Err", NULL) : NULL;
    if (!payload || !value_is_known(payload))
        return;
    g_string_append_c(inquiry->summary, '(');
    value_format(payload, NULL, inquiry->summary);
    g_string_append_c(inquiry->summary, ')');
}

static bool explain_bare_revert(struct inquiry *inquiry)
{
    const struct stack *stack = inquiry->stack;
    for (size_t k = 0; k < G_N_ELEMENTS(bare_reverts); k++) {
        for (size_t i = 0; i < stack->count && stack->frames[i].is_library; i++) {
            const char *function = stack->frames[i].function ?: "";
            if (!g_str_has_suffix(function, bare_reverts[k].function) ||
                !g_str_has_prefix(function, bare_reverts[k].type))
                continue;
            g_string_append(inquiry->summary, bare_reverts[k].meaning);
            if (bare_reverts[k].has_log)
                append_last_log(inquiry);
            append_unwrapped_error(inquiry, i);
            inquiry_add_detail(inquiry, "revert code 0, from %s", function);
            return true;
        }
    }
    return false;
}

static void explain_revert(struct inquiry *inquiry, uint64_t code)
{
    const struct frame *top = inquiry->stack->frames;
    const struct abi_signal *signal = abi_find_signal(code);
    // The user's own `revert(123)` says nothing about methods: only the generated entry's does.
    bool is_generated = !top->file || top->file->origin == ORIGIN_GENERATED;
    if (code == MISSING_METHOD_CODE && !(top->in_contract && is_generated))
        signal = NULL;
    struct abi_panic panic;
    inquiry->id = "revert";
    if (signal) {
        explain_signal(inquiry, signal);
    } else if (top->code && abi_find_panic(top->code->abi, code, &panic)) {
        explain_panic(inquiry, &panic);
    } else if (code != 0 || !explain_bare_revert(inquiry)) {
        g_string_append_printf(
            inquiry->summary,
            code >> 32 ? "reverted with code 0x%" PRIx64 : "reverted with code %" PRIu64, code);
        const char *entry = library_entry(inquiry->stack);
        if (entry && strcmp(entry, "revert") != 0)
            g_string_append_printf(inquiry->summary, " in %s", entry);
    }
}

const struct failure *failure_explain(struct session *session)
{
    const struct link_stop *stop = session_stop(session);
    g_autoptr(GString) summary = g_string_new(NULL);
    g_autoptr(GString) detail = g_string_new(NULL);
    struct inquiry inquiry = {.session = session,
                              .stack = session_stack(session, NULL),
                              .summary = summary,
                              .detail = detail};
    const struct frame *top = inquiry.stack->frames;
    code_instruction(top->code, top->offset, &inquiry.instruction);

    struct failure *failure = ARENA_NEW(session->arena, struct failure, 1);
    failure->is_vm_panic = stop->phase == FUELDBG_PANICKING;
    if (failure->is_vm_panic) {
        explain_vm_panic(&inquiry, stop->panic_reason);
    } else {
        failure->revert_code = stop->registers[inquiry.instruction.a];
        explain_revert(&inquiry, failure->revert_code);
    }
    failure->id = inquiry.id;
    failure->summary = arena_adopt(session->arena, text_one_line(summary->str), g_free);
    failure->detail = detail->len > 0 ? arena_strdup(session->arena, detail->str) : NULL;
    return failure;
}
