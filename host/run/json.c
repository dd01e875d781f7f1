#include "host/run/json.h"

#include <inttypes.h>

#include "common/json_writer.h"
#include "common/tx/b256_text.h"
#include "host/run/compare.h"

// yajl nests only so deep, and calls go deeper.
enum { CALLS_PER_WRITER = 16 };

// JavaScript's numbers would round it.
static void put_word(struct json_writer *writer, const char *key, uint64_t word)
{
    json_put_printf(writer, key, "%" PRIu64, word);
}

static void put_any(struct json_writer *writer, const char *key, const char *text)
{
    if (text)
        json_put_string(writer, key, text);
}

static void put_value_members(struct json_writer *writer, struct value *value)
{
    g_autofree char *text = value_text(value, NULL);
    json_put_string(writer, "type", value_type_name(value));
    value_put_json(writer, "value", value);
    json_put_string(writer, "text", text);
}

static void put_value(struct json_writer *writer, const char *key, struct value *value)
{
    json_begin_object(writer, key);
    put_value_members(writer, value);
    json_end_object(writer);
}

static void put_variable(struct json_writer *writer, struct value *value)
{
    json_begin_object(writer, NULL);
    json_put_string(writer, "name", value_name(value));
    put_value_members(writer, value);
    json_end_object(writer);
}

static void put_stored(struct json_writer *writer, const char *key, const struct run_stored *stored)
{
    if (stored->value) {
        put_value(writer, key, stored->value);
        return;
    }
    json_begin_object(writer, key);
    json_begin_object(writer, "value");
    json_put_text(writer, "$unknown", stored->text + 1, strlen(stored->text) - strlen("<>"));
    json_end_object(writer);
    json_put_string(writer, "text", stored->text);
    json_end_object(writer);
}

static void put_position(struct json_writer *writer, const struct run_position *at)
{
    json_put_string(writer, "file", at->label);
    if (at->file)
        json_put_u64(writer, "line", at->line);
    else
        json_put_null(writer, "line");
    if (at->column)
        json_put_u64(writer, "column", at->column);
    put_any(writer, "path", at->file ? at->file->path : NULL);
}

static void put_place(struct json_writer *writer, const char *key, const struct run_position *at)
{
    if (!at->file)
        return;
    json_begin_object(writer, key);
    put_position(writer, at);
    json_end_object(writer);
}

static void put_storage(struct json_writer *writer, const struct run_storage_change *change)
{
    json_put_string(writer, "contract", B256_TEXT(&change->contract));
    json_put_string(writer, "slot", B256_TEXT(&change->slot));
    json_put_string(writer, "field", change->field);
    json_put_bool(writer, "raw", change->is_raw);
    put_stored(writer, "before", &change->before);
    put_stored(writer, "after", &change->after);
}

static void put_coins(struct json_writer *writer, const struct run_record *record,
                      const struct receipt *receipt)
{
    struct b256 asset = run_record_asset(record, receipt);
    put_word(writer, "amount", receipt->val);
    json_put_string(writer, "asset", B256_TEXT(&asset));
    if (receipt->kind == RECEIPT_MINT || receipt->kind == RECEIPT_BURN)
        json_put_string(writer, "sub_id", B256_TEXT(&receipt->asset_id));
    else
        json_put_string(writer, receipt->kind == RECEIPT_TRANSFER ? "to_contract" : "to_address",
                        B256_TEXT(&receipt->to));
}

static const char *event_kind_name(const struct run_event *event)
{
    static const char *const kinds[] = {[RUN_EVENT_CALL] = "call",
                                        [RUN_EVENT_LOG] = "log",
                                        [RUN_EVENT_STORAGE] = "storage",
                                        [RUN_EVENT_LOAD] = "load",
                                        [RUN_EVENT_NOTE] = "note"};
    static const char *const receipts[] = {[RECEIPT_TRANSFER] = "transfer",
                                           [RECEIPT_TRANSFER_OUT] = "transfer",
                                           [RECEIPT_MESSAGE_OUT] = "message",
                                           [RECEIPT_MINT] = "mint",
                                           [RECEIPT_BURN] = "burn"};
    return event->kind == RUN_EVENT_COINS ? receipts[event->receipt->kind] : kinds[event->kind];
}

static void put_events(struct json_writer *writer, const struct run_record *record,
                       const struct run_call *call)
{
    json_begin_array(writer, "events");
    for (guint i = 0, calls = 0; i < call->events->len; i++) {
        const struct run_event *event = run_call_event(call, i);
        json_begin_object(writer, NULL);
        json_put_string(writer, "kind", event_kind_name(event));
        if (event->kind == RUN_EVENT_CALL) {
            json_put_u64(writer, "index", calls++);
        } else if (event->kind == RUN_EVENT_LOG) {
            put_value(writer, "value", event->value);
            put_any(writer, "message", value_error_message(event->value));
            if (event->receipt->kind == RECEIPT_LOG_DATA)
                put_word(writer, "log_id", event->receipt->rb);
        } else if (event->kind == RUN_EVENT_COINS) {
            put_coins(writer, record, event->receipt);
        } else if (event->kind == RUN_EVENT_STORAGE) {
            put_storage(writer, event->storage);
        } else if (event->kind == RUN_EVENT_LOAD) {
            json_put_string(writer, "id", B256_TEXT(&event->code->id));
            json_put_string(writer, "package", event->code->model ? event->code->name : NULL);
        }
        put_any(writer, "message", event->text);
        json_end_object(writer);
    }
    json_end_array(writer);
}

// The user's function of the method's name, if there is just one.
static struct run_position find_method(const struct run_call *call)
{
    const struct model *model = call->model;
    struct run_position found = {0};
    for (uint32_t i = 0; model && call->method && i < model->function_count; i++) {
        struct model_position at = model->functions[i].declaration;
        if (at.file == MODEL_NONE || model_file_is_library(model, at.file) ||
            !g_str_equal(model->functions[i].name, call->method))
            continue;
        const struct model_file *file = &model->files[at.file];
        if (found.file && (found.file != file || found.line != at.line))
            return (struct run_position){0};
        found = (struct run_position){model, file, file->short_path, at.line, at.column};
    }
    return found;
}

static void put_call_members(struct json_writer *writer, const struct run_record *record,
                             const struct run_call *call)
{
    static const char *const ends[] = {[CALL_OPEN] = "open",
                                       [CALL_RETURNED] = "returned",
                                       [CALL_FAILED] = "failed",
                                       [CALL_INTERRUPTED] = "interrupted"};
    json_put_string(writer, "method", call->method);
    json_put_string(writer, "package", call->model ? call->model->name : NULL);
    if (call->kind == CALL_CONTRACT) {
        json_put_string(writer, "contract", B256_TEXT(&call->contract));
        put_word(writer, "coins", call->coins);
        json_put_string(writer, "asset", B256_TEXT(&call->asset));
    }
    if (call->arguments) {
        json_begin_array(writer, "arguments");
        for (uint64_t i = 0; i < value_children(call->arguments).count; i++)
            put_variable(writer, value_child(call->arguments, i));
        json_end_array(writer);
    }
    if (call->kind != CALL_PREDICATE)
        json_put_u64(writer, "gas", call->gas);
    json_put_string(writer, "end", ends[call->end]);
    if (call->result)
        put_value(writer, "result", call->result);
    put_any(writer, "reason", call->reason);
    struct run_position source = find_method(call);
    put_place(writer, "source", &source);
    put_place(writer, "site", &call->site);
    put_events(writer, record, call);
}

static void put_calls(struct json_writer *writer, const struct run_record *record,
                      const struct run_call *caller, unsigned depth)
{
    if (depth == CALLS_PER_WRITER) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(json_writer) inner = json_writer_create(text);
        put_calls(inner, record, caller, 0);
        json_put_json(writer, NULL, text->str);
        return;
    }
    json_begin_array(writer, NULL);
    for (guint i = 0; caller && i < caller->events->len; i++) {
        const struct run_call *call = run_call_event(caller, i)->call;
        if (!call)
            continue;
        json_begin_object(writer, NULL);
        put_call_members(writer, record, call);
        json_put_string(writer, NULL, "calls");
        put_calls(writer, record, call, depth + 1);
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void put_roots(struct json_writer *writer, const struct run_record *record)
{
    const struct run_call *script = run_record_script(record);
    json_begin_array(writer, "predicates");
    for (guint i = 0; i < record->roots->len; i++) {
        const struct run_call *root = record->roots->pdata[i];
        if (root->kind == CALL_SCRIPT)
            continue;
        json_begin_object(writer, NULL);
        put_call_members(writer, record, root);
        json_end_object(writer);
    }
    json_end_array(writer);
    if (script) {
        json_begin_object(writer, "script");
        put_call_members(writer, record, script);
        json_end_object(writer);
    }
    json_put_string(writer, NULL, "calls");
    put_calls(writer, record, script, 0);
}

static void put_changes(struct json_writer *writer, const struct run_record *record)
{
    static const char *const holders[] = {
        [HOLDER_CONTRACT] = "contract", [HOLDER_ADDRESS] = "address", [HOLDER_INPUTS] = "inputs"};
    json_begin_object(writer, "changes");
    json_begin_array(writer, "storage");
    for (guint i = 0; i < record->storage->len; i++) {
        json_begin_object(writer, NULL);
        put_storage(writer, &g_array_index(record->storage, struct run_storage_change, i));
        json_end_object(writer);
    }
    json_end_array(writer);
    json_begin_array(writer, "balances");
    for (guint i = 0; i < record->balances->len; i++) {
        const struct run_balance_change *change =
            &g_array_index(record->balances, struct run_balance_change, i);
        json_begin_object(writer, NULL);
        json_put_string(writer, "holder", holders[change->holder]);
        if (change->holder != HOLDER_INPUTS)
            json_put_string(writer, "id", B256_TEXT(&change->id));
        json_put_string(writer, "asset", B256_TEXT(&change->asset));
        json_put_string(writer, "gain", change->gain);
        if (change->has_balance) {
            put_word(writer, "before", change->before);
            put_word(writer, "after", change->after);
        }
        json_end_object(writer);
    }
    json_end_array(writer);
    json_end_object(writer);
}

static void put_output(struct json_writer *writer, const struct run_record *record)
{
    json_begin_array(writer, "output");
    for (guint i = 0; i < record->output->len; i++) {
        const struct run_output *output = &g_array_index(record->output, struct run_output, i);
        if (output->kind == OUTPUT_NOTE)
            continue;
        json_begin_object(writer, NULL);
        json_put_string(writer, "kind", output->kind == OUTPUT_LOG ? "log" : "debug");
        json_put_string(writer, "text", output->text);
        put_place(writer, "site", &output->position);
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void put_frame(struct json_writer *writer, const struct run_frame *frame)
{
    json_begin_object(writer, NULL);
    json_put_string(writer, "function", frame->function);
    put_position(writer, &frame->position);
    json_put_string(writer, "code", frame->code);
    json_put_u64(writer, "offset", frame->offset);
    struct run_values known = frame->variables.count ? frame->variables : frame->parameters;
    json_begin_array(writer, "variables");
    for (size_t i = 0; i < known.count; i++)
        put_variable(writer, known.items[i]);
    json_end_array(writer);
    json_end_object(writer);
}

static void put_failure(struct json_writer *writer, const struct run_record *record)
{
    const struct run_failure *failure = run_record_failure(record);
    g_autofree char *remark = verdict_remark(record->run, &record->verdict);
    json_begin_object(writer, "failure");
    json_put_string(writer, "reason",
                    failure ? failure->reason.summary : remark ?: record->outcome);
    if (failure) {
        put_any(writer, "id", failure->reason.id);
        put_any(writer, "detail", failure->reason.detail);
        put_any(writer, "remark", remark);
        json_put_bool(writer, "vm_panic", failure->reason.is_vm_panic);
    }
    json_begin_array(writer, "frames");
    for (size_t i = 0; failure && i < failure->frame_count; i++)
        put_frame(writer, &failure->frames[i]);
    json_end_array(writer);
    json_end_object(writer);
}

static void put_run(struct json_writer *writer, const struct run_record *record, const char *name)
{
    const struct launch_run *run = record->run;
    const struct verdict *verdict = &record->verdict;
    json_put_string(writer, "type", "run");
    json_put_string(writer, "name", name);
    put_any(writer, "package", run ? run->package : NULL);
    if (run_is_test(run)) {
        json_put_string(writer, "path", run->file);
        json_put_u64(writer, "line", run->line);
    }
    json_put_bool(writer, "passed", verdict->kind == VERDICT_PASSED);
    json_put_u64(writer, "gas", verdict->outcome.gas_used);
    json_put_string(writer, "outcome", record->outcome);
    if (verdict->outcome.reverted)
        put_word(writer, "revert_code", verdict->outcome.revert_code);
    if (verdict->kind == VERDICT_FAILED)
        put_failure(writer, record);
    put_roots(writer, record);
    if (record->details & RUN_STORAGE && (record->is_undone || !record->is_cut))
        put_changes(writer, record);
    if (!(record->details & RUN_PROFILE))
        put_output(writer, record);
}

static void put_what_if(struct json_writer *writer, const struct run_record *record,
                        const char *name)
{
    json_begin_object(writer, "what_if");
    json_begin_array(writer, "premises");
    g_auto(GStrv) lines = g_strsplit(record->run->changes ?: "", "\n", -1);
    for (char **line = lines; *line && **line; line++)
        json_put_string(writer, NULL, *line);
    json_end_array(writer);
    if (record->unchanged) {
        json_begin_array(writer, "differs");
        g_autoptr(GPtrArray) aspects = run_differences(record);
        for (guint i = 0; i < aspects->len; i++)
            json_put_string(writer, NULL, aspects->pdata[i]);
        json_end_array(writer);
        json_put_bool(writer, "over_gas_limit", run_exceeds_gas_limit(record, &(uint64_t){0}));
        json_begin_object(writer, "unchanged");
        put_run(writer, record->unchanged, name);
        json_end_object(writer);
    }
    json_end_object(writer);
}

void run_append_json(GString *out, const struct run_record *record, const char *name)
{
    g_autoptr(json_writer) writer = json_writer_create(out);
    json_begin_object(writer, NULL);
    put_run(writer, record, name);
    if (record->unchanged || (record->run && record->run->changes))
        put_what_if(writer, record, name);
    json_end_object(writer);
    g_string_append_c(out, '\n');
}
