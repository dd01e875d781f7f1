#include "host/run/text.h"

#include <inttypes.h>

#include "common/terminal.h"
#include "common/text.h"
#include "common/tx/b256_text.h"
#include "host/engine/examine.h"
#include "host/value/id_names.h"

enum { INDENT = 2, MAX_INDENTED_DEPTH = 40, PARAMETER_TEXT_LIMIT = 48 };

static void append_name(GString *out, const char *before, const char *name)
{
    text_append_one_line(g_string_append(out, before), name, -1);
}

static struct value_style tree_style(const struct run_record *record)
{
    return (struct value_style){.short_ids = true, .names = record->names};
}

static void append_value(GString *out, const struct run_record *record, struct value *value)
{
    struct value_style style = tree_style(record);
    value_format(value, &style, out);
}

static void append_variable(GString *out, const char *before, struct value *value,
                            const char *between, struct value_style style)
{
    append_name(out, before, value_name(value));
    value_format(value, &style, g_string_append(out, between));
}

static GString *begin_line(GString *out, unsigned depth)
{
    g_string_append_printf(out, "%*s", (int)MIN(depth, MAX_INDENTED_DEPTH) * INDENT, "");
    return out;
}

// Left out if it would only repeat the package's name. With no name and no object it is whole, for
// `--abi` and for a label.
static void append_callee(GString *out, const struct run_record *record,
                          const struct run_call *call)
{
    const char *name = id_names_name(record->names, ID_CONTRACT, &call->contract);
    g_autofree char *package =
        call->model ? g_strdelimit(g_strdup(call->model->name), "-", '_') : NULL;
    if (!name && !package)
        g_string_append_printf(out, " on %s", B256_TEXT(&call->contract));
    else if (g_strcmp0(name, package) != 0)
        id_append_short(record->names, ID_CONTRACT, &call->contract, g_string_append(out, " on "));
}

static void append_heading(GString *out, const struct run_record *record,
                           const struct run_call *call)
{
    g_string_append(out, run_call_kind_name(call));
    if (call->model || call->method) {
        g_string_append_c(out, ' ');
        if (call->model)
            append_name(out, "", call->model->name);
        append_name(out, call->model ? "::" : "", call->method ?: "??");
        g_string_append_c(out, '(');
        if (call->arguments)
            append_value(out, record, call->arguments);
        g_string_append(out, call->arguments ? ")" : "...)");
    }
    if (call->kind == CALL_CONTRACT)
        append_callee(out, record, call);
    if (call->coins) {
        g_string_append_printf(out, ", %" PRIu64 " coins of ", call->coins);
        id_append_short(record->names, ID_ASSET, &call->asset, out);
    }
    if (call->kind != CALL_PREDICATE)
        g_string_append_printf(out, ", gas %" PRIu64, call->gas);
}

void run_append_storage_change(GString *out, const struct run_record *record,
                               const struct run_storage_change *change)
{
    struct value_style style = tree_style(record);
    if (change->owner)
        slot_owner_format(change->owner, &style, out);
    if (change->is_raw) {
        g_string_append_printf(out, "%s slot %s: %s -> %s", change->owner ? ", in" : "storage",
                               B256_TEXT(&change->slot), change->before.text, change->after.text);
    } else {
        value_format(change->before.value, &style, g_string_append(out, ": "));
        value_format(change->after.value, &style, g_string_append(out, " -> "));
    }
}

void run_append_event(GString *out, const struct run_record *record, const struct run_event *event)
{
    static const char *const verbs[] = {[RECEIPT_TRANSFER] = "transferred ",
                                        [RECEIPT_TRANSFER_OUT] = "transferred ",
                                        [RECEIPT_MESSAGE_OUT] = "sent ",
                                        [RECEIPT_MINT] = "minted ",
                                        [RECEIPT_BURN] = "burned "};
    if (event->kind == RUN_EVENT_LOG) {
        append_value(g_string_append(out, "log "), record, event->value);
        if (event->is_raw)
            g_string_append_printf(out, " (log id %" PRIu64 ")", event->receipt->rb);
        const char *message = value_error_message(event->value);
        if (message)
            append_name(out, ": ", message);
    } else if (event->kind == RUN_EVENT_COINS) {
        receipt_append_coins(event->receipt, record->names,
                             g_string_append(out, verbs[event->receipt->kind]));
    } else if (event->kind == RUN_EVENT_STORAGE) {
        run_append_storage_change(out, record, event->storage);
    } else if (event->kind == RUN_EVENT_LOAD) {
        const struct run_code *code = event->code;
        append_name(out, "loaded ", code->model ? code->model->name : "code");
        bool is_blob = code->kind == FUELDBG_CODE_LOADED_BLOB;
        if (code->kind == FUELDBG_CODE_LOADED_MEMORY)
            return;
        g_string_append(out, is_blob ? " from blob " : " from contract ");
        if (code->model)
            id_append_short(NULL, ID_ANY, &code->id, out);
        else
            g_string_append(out, B256_TEXT(&code->id));
    } else {
        g_string_append(out, event->text);
    }
}

// A reason is written once, with whole ids, since the report of the failure shows it too.
static void append_reason(GString *out, const struct run_record *record, const char *reason)
{
    enum { ID_LENGTH = 2 + 2 * sizeof(struct b256) };
    for (const char *at = reason; (at = strstr(at, "0x"));) {
        size_t length = 2 + strspn(at + 2, "0123456789abcdef");
        g_autofree char *digits = g_strndup(at, length);
        struct b256 id;
        if (length == ID_LENGTH && text_parse_hex_exact(digits, &id, sizeof id)) {
            text_append_one_line(out, reason, at - reason);
            bool is_asset = g_str_has_suffix(out->str, "AssetId(");
            id_append_short(record->names, is_asset ? ID_ASSET : ID_ANY, &id, out);
            reason = at + length;
        }
        at += length;
    }
    text_append_one_line(out, reason, -1);
}

static void append_call(GString *out, const struct run_record *record, const struct run_call *call,
                        unsigned depth)
{
    append_heading(begin_line(out, depth), record, call);
    g_string_append_c(out, '\n');
    for (guint i = 0; i < call->events->len; i++) {
        const struct run_event *event = run_call_event(call, i);
        if (event->call) {
            append_call(out, record, event->call, depth + 1);
        } else {
            run_append_event(begin_line(out, depth + 1), record, event);
            g_string_append_c(out, '\n');
        }
    }
    if (call->end != CALL_RETURNED && call->end != CALL_FAILED)
        return;
    append_reason(begin_line(out, depth + 1), record, call->reason ?: "returned");
    if (call->result)
        append_value(g_string_append_c(out, ' '), record, call->result);
    g_string_append_c(out, '\n');
}

void run_append_contract(GString *out, const struct run_record *record, const struct b256 *id)
{
    const struct run_code *code = run_record_code(record, id);
    if (!id_names_name(record->names, ID_CONTRACT, id)) {
        append_name(out, "", code && code->model ? code->model->name : "contract");
        g_string_append_c(out, ' ');
    }
    id_append_short(record->names, ID_CONTRACT, id, out);
}

void run_append_balance_change(GString *out, const struct run_record *record,
                               const struct run_balance_change *change)
{
    if (change->holder == HOLDER_CONTRACT)
        run_append_contract(out, record, &change->id);
    else if (change->holder == HOLDER_ADDRESS)
        id_append_short(record->names, ID_ANY, &change->id, g_string_append(out, "address "));
    else
        g_string_append(out, "the transaction's inputs");
    g_string_append_printf(out, ": %s%s coins of ", change->gain[0] == '-' ? "" : "+",
                           change->gain);
    id_append_short(record->names, ID_ASSET, &change->asset, out);
    if (change->has_balance)
        g_string_append_printf(out, " (%" PRIu64 " -> %" PRIu64 ")", change->before, change->after);
}

static void append_net(GString *out, const struct run_record *record)
{
    g_string_append(out, record->outcome ? "net changes:" : "net changes so far:");
    if (record->is_undone)
        g_string_append(out, " none, as the transaction fails");
    else if (record->is_cut)
        g_string_append(out, " not known, as the tree met a limit");
    else if (record->storage->len + record->balances->len == 0)
        g_string_append(out, " none");
    for (guint i = 0; i < record->storage->len; i++) {
        const struct run_storage_change *change =
            &g_array_index(record->storage, struct run_storage_change, i);
        run_append_contract(g_string_append(out, "\n  "), record, &change->contract);
        run_append_storage_change(g_string_append(out, ": "), record, change);
    }
    for (guint i = 0; i < record->balances->len; i++)
        run_append_balance_change(g_string_append(out, "\n  "), record,
                                  &g_array_index(record->balances, struct run_balance_change, i));
    g_string_append_c(out, '\n');
}

void run_append_trace(GString *out, const struct run_record *record)
{
    // The script of a call is our own, and of no interest.
    bool is_call =
        record->run && record->run->kind == LAUNCH_RUN_CALL && run_record_first_call(record);
    if (is_call)
        append_call(out, record, run_record_first_call(record), 0);
    for (guint i = 0; !is_call && i < record->roots->len; i++)
        append_call(out, record, record->roots->pdata[i], 0);
    append_net(out, record);
}

void run_append_output(GString *out, const struct run_output *output, bool colour)
{
    const struct run_position *at = &output->position;
    if (output->kind == OUTPUT_LOG) {
        g_autofree char *label =
            at->file ? g_strdup_printf("log at %s:%u: ", at->label, at->line) : g_strdup("log: ");
        terminal_paint(out, colour, COLOUR_FAINT, label);
    }
    append_name(out, output->kind == OUTPUT_NOTE ? "note: " : "", output->text);
    g_string_append_c(out, '\n');
}

void run_append_end(GString *out, const char *outcome, uint64_t gas)
{
    append_name(out, "The program ", outcome);
    g_string_append_printf(out, gas ? " (%" PRIu64 " gas).\n" : ".\n", gas);
}

void run_append_call_end(GString *out, const struct run_record *record)
{
    const struct run_call *call = run_record_first_call(record);
    if (!call)
        return;
    append_name(out, "", call->method ?: "The call");
    g_string_append(out, " returned");
    if (call->result)
        append_value(g_string_append_c(out, ' '), record, call->result);
    g_string_append_printf(out, " (%" PRIu64 " gas).\n", call->gas);
}

void run_append_frame(GString *out, const struct run_frame *frame, bool colour)
{
    const struct run_position *at = &frame->position;
    terminal_paint(out, colour, COLOUR_FUNCTION, frame->function ?: "??");
    g_string_append(out, " (");
    for (size_t i = 0; i < frame->parameters.count; i++)
        append_variable(
            out, i ? ", " : "", frame->parameters.items[i], "=",
            (struct value_style){.max_length = PARAMETER_TEXT_LIMIT, .short_ids = true});
    g_string_append(out, ") at ");
    terminal_paint(out, colour && frame->code, COLOUR_FILE, at->label ?: frame->code ?: "??");
    if (at->file)
        g_string_append_printf(out, ":%u:%u", at->line, at->column);
    else if (frame->code)
        g_string_append_printf(out, "+0x%x", frame->offset);
}

bool run_append_source_line(GString *out, const struct model *model, uint32_t file, uint32_t line,
                            bool colour)
{
    size_t length;
    const char *text = model_line_text(model, file, line, &length);
    if (!text)
        return false;
    g_autofree char *number = g_strdup_printf("%u", line);
    terminal_paint(out, colour, COLOUR_FAINT, number);
    text_append_visible(g_string_append_c(out, '\t'), text, (gssize)length);
    g_string_append_c(out, '\n');
    return true;
}

static void append_line(GString *out, const char *before, const char *text)
{
    append_name(out, before, text);
    g_string_append_c(out, '\n');
}

void run_append_failure(GString *out, const struct run_failure *failure, bool colour)
{
    terminal_paint(out, colour, COLOUR_FAILURE, "Failure: ");
    append_line(out, "", failure->reason.summary);
    g_auto(GStrv) details = g_strsplit(failure->reason.detail ?: "", "\n", -1);
    for (char **line = details; *line; line++)
        append_line(out, "  ", *line);

    const struct run_frame *own = failure->frames;
    const struct run_position *at = &own->position;
    bool has_line =
        at->file && run_append_source_line(out, at->model, (uint32_t)(at->file - at->model->files),
                                           at->line, colour);
    if (!has_line && failure->instruction)
        append_line(out, "=> ", failure->instruction);
    for (size_t i = 0; i < failure->frame_count; i++) {
        g_string_append_printf(out, "#%zu ", i);
        run_append_frame(out, &failure->frames[i], colour);
        g_string_append_c(out, '\n');
    }
    if (own->variables.count > 0) {
        append_name(out, "Variables of ", own->function ?: "??");
        g_string_append(out, ":\n");
    }
    for (size_t i = 0; i < own->variables.count; i++) {
        append_variable(out, "  ", own->variables.items[i], " = ",
                        (struct value_style){.max_length = RUN_VARIABLE_TEXT_LIMIT});
        g_string_append_c(out, '\n');
    }
}
