#include "host/calls/outline.h"

#include <inttypes.h>

#include "common/text.h"
#include "common/tx/tx.h"

enum { INDENT = 2, MAX_INDENTED_DEPTH = 40, SHORT_ID_SIZE = 4 };

struct line {
    unsigned depth;
    const struct call *call;
    const char *text;
};

struct outline *outline_create(struct arena *arena)
{
    struct outline *outline = ARENA_NEW(arena, struct outline, 1);
    outline->arena = arena;
    outline->lines = arena_array(arena, sizeof(struct line));
    outline->open = arena_pointer_array(arena);
    return outline;
}

static void clear_call(void *pointer)
{
    struct call *call = pointer;
    g_clear_pointer(&call->arguments, g_bytes_unref);
    g_clear_pointer(&call->codes, g_array_unref);
}

static struct call *close_call(struct outline *outline);

static struct call *open_call(struct outline *outline, enum call_kind kind)
{
    struct call *call = ARENA_NEW(outline->arena, struct call, 1);
    call->kind = kind;
    call->codes = g_array_new(false, false, sizeof(struct call_code));
    arena_adopt(outline->arena, call, clear_call);
    struct line line = {.depth = outline->open->len, .call = call};
    g_array_append_val(outline->lines, line);
    g_ptr_array_add(outline->open, call);
    return call;
}

struct call *outline_begin(struct outline *outline, enum call_kind kind, GBytes *data)
{
    if (outline->open->len > 0) {
        outline_add(outline, "%s", outline_innermost(outline)->rejection ?: "returned true");
        close_call(outline);
    }
    struct call *call = open_call(outline, kind);
    call->method = "main";
    call->arguments = data ? g_bytes_ref(data) : NULL;
    return call;
}

struct call *outline_innermost(const struct outline *outline)
{
    return outline->open->len ? outline->open->pdata[outline->open->len - 1] : NULL;
}

void outline_add(struct outline *outline, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct line line = {.depth = outline->open->len,
                        .text = arena_adopt(outline->arena, text, g_free)};
    g_array_append_val(outline->lines, line);
}

// Enough of it to tell it from others.
static void append_short_id(GString *out, const void *id)
{
    text_append_hex(g_string_append(out, "0x"), id, SHORT_ID_SIZE);
    text_append_hex(g_string_append(out, ".."),
                    (const uint8_t *)id + sizeof(struct b256) - SHORT_ID_SIZE / 2,
                    SHORT_ID_SIZE / 2);
}

static void append_whole_id(GString *out, const char *before, const struct b256 *id)
{
    text_append_hex(g_string_append(g_string_append(out, before), "0x"), id->bytes,
                    sizeof id->bytes);
}

// The latest first.
static const struct call_code *code_at(const struct call *call, size_t index)
{
    return index < call->codes->len
               ? &g_array_index(call->codes, struct call_code, call->codes->len - 1 - index)
               : NULL;
}

const struct model *outline_model_of(const struct call *call)
{
    const struct model *model = NULL;
    for (size_t i = 0; !model && code_at(call, i); i++)
        model = code_at(call, i)->model;
    return model;
}

void outline_add_code(struct outline *outline, const struct call_code *code,
                      const struct fueldbg_mapping *mapping)
{
    g_array_append_vals(outline_innermost(outline)->codes, code, 1);
    bool is_stored =
        mapping->kind == FUELDBG_CODE_LOADED_CONTRACT || mapping->kind == FUELDBG_CODE_LOADED_BLOB;
    // What is loaded from memory is mostly a loader's configurables, or else several blobs joined.
    if (!is_stored && (mapping->kind != FUELDBG_CODE_LOADED_MEMORY || !code->model))
        return;
    g_autoptr(GString) text = g_string_new("loaded ");
    if (code->model)
        g_string_append(text, code->model->name);
    else
        g_string_append(text, "code");
    struct b256 id = b256_load(mapping->id);
    if (is_stored)
        append_whole_id(
            text, mapping->kind == FUELDBG_CODE_LOADED_BLOB ? " from blob " : " from contract ",
            &id);
    outline_add(outline, "%s", text->str);
}

static const struct abi_function *find_function(const struct call *call)
{
    const struct abi_function *function = NULL;
    for (size_t i = 0; call->method && !function && code_at(call, i); i++)
        function = abi_find_function(code_at(call, i)->abi, call->method);
    return function;
}

static void describe_log(const struct call *call, const struct receipt *receipt, GString *out)
{
    const struct abi *known = NULL;
    for (size_t i = 0; !known && code_at(call, i); i++)
        known = abi_logged_type(code_at(call, i)->abi, receipt->rb) ? code_at(call, i)->abi : NULL;
    const uint8_t *data = tx_bytes_data(receipt->data);
    size_t size = tx_bytes_size(receipt->data);
    if (!abi_format_log(known, receipt->rb, data, size, g_string_append(out, "log ")))
        g_string_append_printf(out, " (log id %" PRIu64 ")", receipt->rb);
    const char *message = abi_log_error_message(known, receipt->rb, data, size);
    if (message)
        g_string_append_printf(out, ": %s", message);
}

static void describe_return(const struct call *call, const struct receipt *receipt, GString *out)
{
    const struct abi_function *function = find_function(call);
    g_string_append(out, "returned");
    if (function ? g_str_equal(abi_type_name(function->output), "()")
                 : receipt->kind == RECEIPT_RETURN_DATA && receipt->len == 0)
        return;
    if (receipt->kind == RECEIPT_RETURN)
        g_string_append_printf(out, " %" PRIu64, receipt->val);
    else
        abi_format_or_hex(function ? function->output : NULL, tx_bytes_data(receipt->data),
                          tx_bytes_size(receipt->data), g_string_append_c(out, ' '));
}

static void describe_receipt(const struct call *call, const struct receipt *receipt, GString *out)
{
    switch (receipt->kind) {
    case RECEIPT_RETURN:
    case RECEIPT_RETURN_DATA:
        describe_return(call, receipt, out);
        break;
    case RECEIPT_REVERT:
        g_string_append_printf(out, "reverted with code %" PRIu64, receipt->ra);
        break;
    case RECEIPT_PANIC:
        g_string_append_printf(out, "the VM panicked: %s", panic_reason_name(receipt->reason));
        break;
    case RECEIPT_LOG:
        g_string_append_printf(out, "log %" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %" PRIu64,
                               receipt->ra, receipt->rb, receipt->rc, receipt->rd);
        break;
    case RECEIPT_LOG_DATA:
        describe_log(call, receipt, out);
        break;
    case RECEIPT_TRANSFER:
    case RECEIPT_TRANSFER_OUT:
        g_string_append_printf(out, "transferred %" PRIu64 " coins of ", receipt->val);
        append_short_id(out, &receipt->asset_id);
        append_whole_id(out, receipt->kind == RECEIPT_TRANSFER ? " to contract " : " to address ",
                        &receipt->to);
        break;
    case RECEIPT_MINT:
    case RECEIPT_BURN:
        g_string_append_printf(out, "%s %" PRIu64 " coins of sub id ",
                               receipt->kind == RECEIPT_MINT ? "minted" : "burned", receipt->val);
        append_short_id(out, &receipt->asset_id);
        break;
    default:
        g_string_append_printf(out, "sent a message of %" PRIu64 " bytes and %" PRIu64 " coins",
                               receipt->len, receipt->val);
        append_whole_id(out, " to ", &receipt->to);
        break;
    }
}

struct call *outline_add_receipt(struct outline *outline, const struct receipt *receipt)
{
    struct call *call = outline_innermost(outline);
    // An empty script returns without having been entered.
    if (!call || call->kind == CALL_PREDICATE)
        call = outline_begin(outline, CALL_SCRIPT, NULL);
    if (receipt->kind == RECEIPT_SCRIPT_RESULT) {
        ((struct call *)outline->open->pdata[0])->gas_used = receipt->gas;
    } else if (receipt->kind == RECEIPT_CALL) {
        struct call *callee = open_call(outline, CALL_CONTRACT);
        callee->id = receipt->to;
        callee->parameters[0] = receipt->param1;
        callee->parameters[1] = receipt->param2;
        callee->coins = receipt->val;
        callee->asset = receipt->asset_id;
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        describe_receipt(call, receipt, text);
        outline_add(outline, "%s", text->str);
        outline->ends_in_failure =
            receipt->kind == RECEIPT_REVERT || receipt->kind == RECEIPT_PANIC;
    }
    bool returns = receipt->kind == RECEIPT_RETURN || receipt->kind == RECEIPT_RETURN_DATA;
    return returns && call->kind == CALL_CONTRACT ? close_call(outline) : NULL;
}

void outline_end(struct outline *outline, uint64_t gas, bool is_rejected)
{
    if (is_rejected)
        outline_add(outline, "did not hold, so the script does not run");
    while (outline->open->len > 0) {
        struct call *call = close_call(outline);
        if (call->kind == CALL_CONTRACT)
            call->gas_used = call->gas_at_entry - gas;
    }
}

void outline_give_reason(struct outline *outline, const struct failure *failure)
{
    struct line *last = &g_array_index(outline->lines, struct line, outline->lines->len - 1);
    const char *reason = failure->summary, *lead = "reverted: ";
    if (failure->is_vm_panic) {
        bool is_named = g_str_has_prefix(reason, FAILURE_VM_PANIC);
        lead = is_named ? "the VM panicked: " : "";
        reason += is_named ? strlen(FAILURE_VM_PANIC) : 0;
    } else if (g_str_has_prefix(reason, "reverted")) {
        lead = "";
    }
    last->text = failure->place
                     ? arena_printf(outline->arena, "%s%s (at %s)", lead, reason, failure->place)
                     : arena_printf(outline->arena, "%s%s", lead, reason);
}

static void append_call(GString *out, const struct call *call)
{
    static const char *const kinds[] = {
        [CALL_SCRIPT] = "script", [CALL_PREDICATE] = "predicate", [CALL_CONTRACT] = "call"};
    const struct abi_function *function = find_function(call);
    const struct model *model = outline_model_of(call);
    g_string_append(out, kinds[call->kind]);
    if (function || model || (call->method && call->kind == CALL_CONTRACT)) {
        g_string_append_c(out, ' ');
        if (model)
            g_string_append_printf(out, "%s::", model->name);
        g_string_append_printf(out, "%s(", call->method ? call->method : "??");
        if (!function || !abi_format_arguments(function, tx_bytes_data(call->arguments),
                                               tx_bytes_size(call->arguments), out))
            g_string_append(out, "...");
        g_string_append_c(out, ')');
    }
    if (call->kind == CALL_CONTRACT)
        append_whole_id(out, " on ", &call->id);
    if (call->coins) {
        g_string_append_printf(out, ", %" PRIu64 " coins of ", call->coins);
        append_short_id(out, &call->asset);
    }
}

// Only now is it known what code the call loaded, which may explain its arguments.
static struct call *close_call(struct outline *outline)
{
    struct call *call = g_ptr_array_steal_index(outline->open, outline->open->len - 1);
    g_autoptr(GString) heading = g_string_new(NULL);
    append_call(heading, call);
    call->heading = arena_strdup(outline->arena, heading->str);
    clear_call(call);
    return call;
}

const char *outline_format(const struct outline *outline)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (guint i = 0; i < outline->lines->len; i++) {
        const struct line *line = &g_array_index(outline->lines, struct line, i);
        g_string_append_printf(out, "%*s", (int)MIN(line->depth, MAX_INDENTED_DEPTH) * INDENT, "");
        text_append_one_line(out, line->call ? line->call->heading : line->text, -1);
        if (line->call && line->call->kind != CALL_PREDICATE)
            g_string_append_printf(out, ", gas %" PRIu64, line->call->gas_used);
        g_string_append_c(out, '\n');
    }
    return arena_copy(outline->arena, out->str, out->len);
}
