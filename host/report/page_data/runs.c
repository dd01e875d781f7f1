// One run: its calls and what they did, its net changes, and its failures. Values are written as
// the terminal prints them.
#include <inttypes.h>

#include "common/tx/b256_text.h"
#include "host/node/replay.h"
#include "host/report/page_data/page_data.h"
#include "host/run/compare.h"
#include "host/run/text.h"
#include "host/value/id_names.h"
#include "host/value/slot_owner.h"

enum { VALUE_TEXT_LIMIT = 4000 };

struct run_writer {
    struct json_writer *json;
    struct report *report;
    const struct run_record *record;
    GString *text; // put_text writes it and empties it
};

static void put_text(struct run_writer *writer, const char *key)
{
    json_put_text(writer->json, key, writer->text->str, writer->text->len);
    g_string_truncate(writer->text, 0);
}

static struct value_style style_of(const struct run_writer *writer, bool short_ids)
{
    return (struct value_style){
        .max_length = VALUE_TEXT_LIMIT, .short_ids = short_ids, .names = writer->record->names};
}

static void put_value(struct run_writer *writer, const char *key, struct value *value,
                      bool short_ids)
{
    struct value_style style = style_of(writer, short_ids);
    value_format(value, &style, writer->text);
    put_text(writer, key);
}

static void put_program(struct run_writer *writer, const struct model *model)
{
    const struct model *own = model ? report_add_model(writer->report, model)->model : NULL;
    page_put_index(writer->json, "program", page_program_index(writer->report, own));
}

static void put_place(struct run_writer *writer, const char *key, const struct run_position *at)
{
    if (!at->file || !at->line)
        return;
    const struct report_program *program = report_add_model(writer->report, at->model);
    json_begin_object(writer->json, key);
    json_put_u64(writer->json, "file", program->files[at->file - at->model->files]);
    json_put_u64(writer->json, "line", at->line);
    json_end_object(writer->json);
}

static void append_whole_id(struct run_writer *writer, const char *before, const struct b256 *id)
{
    g_string_append_printf(writer->text, "%s%s", before, B256_TEXT(id));
}

// Its name or its short form, and the whole.
static void put_id(struct run_writer *writer, const char *key, enum id_kind kind,
                   const struct b256 *id)
{
    const struct run_code *code = kind == ID_CONTRACT ? run_record_code(writer->record, id) : NULL;
    json_begin_object(writer->json, key);
    if (code && code->model && !id_names_name(writer->record->names, kind, id))
        g_string_append_printf(writer->text, "%s ", code->model->name);
    id_append_short(writer->record->names, kind, id, writer->text);
    put_text(writer, "text");
    json_put_string(writer->json, "whole", B256_TEXT(id));
    json_end_object(writer->json);
}

// Calls nest deeper than JSON may, so the tree is a list of lines, each with its depth.
static void begin_line(struct run_writer *writer, unsigned depth, const char *kind)
{
    json_begin_object(writer->json, NULL);
    json_put_u64(writer->json, "depth", depth);
    json_put_string(writer->json, "kind", kind);
}

static void put_heading(struct run_writer *writer, const struct run_call *call, unsigned depth)
{
    struct json_writer *json = writer->json;
    const struct launch_run *run = writer->record->run;
    bool is_test = call->kind == CALL_SCRIPT && run_is_test(run);
    begin_line(writer, depth, is_test ? "test" : run_call_kind_name(call));
    put_program(writer, call->model);
    json_put_string(json, "package", call->model ? call->model->name : NULL);
    json_put_string(json, "entry", is_test ? run->name : call->method);
    if (call->arguments) {
        put_value(writer, "text", call->arguments, true);
        put_value(writer, "whole", call->arguments, false);
    }
    if (call->kind == CALL_CONTRACT)
        put_id(writer, "contract", ID_CONTRACT, &call->contract);
    if (call->coins) {
        json_put_printf(json, "coins", "%" PRIu64, call->coins);
        put_id(writer, "asset", ID_ASSET, &call->asset);
    }
    if (call->kind != CALL_PREDICATE)
        json_put_u64(json, "gas", call->gas);
    json_put_bool(json, "failed", call->end == CALL_FAILED || call->end == CALL_INTERRUPTED);
    put_place(writer, "site", &call->site);
    json_end_object(json);
}

static void append_field(struct run_writer *writer, const struct run_storage_change *change)
{
    struct value_style whole = style_of(writer, false);
    if (change->owner)
        slot_owner_format(change->owner, &whole, writer->text);
    if (change->is_raw)
        append_whole_id(writer, change->owner ? ", in slot " : "slot ", &change->slot);
}

static void append_stored(struct run_writer *writer, const char *before,
                          const struct run_storage_change *change, const struct run_stored *stored)
{
    struct value_style whole = style_of(writer, false);
    g_string_append(writer->text, before);
    if (change->is_raw)
        g_string_append(writer->text, stored->text);
    else
        value_format(stored->value, &whole, writer->text);
}

// Turns the event's text into one that has its ids in full.
static void make_whole(struct run_writer *writer, const struct run_event *event)
{
    const struct receipt *receipt = event->receipt;
    if (event->kind == RUN_EVENT_STORAGE) {
        g_string_truncate(writer->text, 0);
        append_field(writer, event->storage);
        append_stored(writer, ": ", event->storage, &event->storage->before);
        append_stored(writer, " -> ", event->storage, &event->storage->after);
    } else if (event->kind == RUN_EVENT_LOG && !event->is_raw &&
               !value_error_message(event->value)) {
        struct value_style whole = style_of(writer, false);
        value_format(event->value, &whole, g_string_assign(writer->text, "log "));
    } else if (event->kind == RUN_EVENT_COINS) {
        struct b256 asset = run_record_asset(writer->record, receipt);
        append_whole_id(writer, "; the asset is ", &asset);
        if (receipt->kind != RECEIPT_MINT && receipt->kind != RECEIPT_BURN)
            append_whole_id(writer, ", and the receiver ", &receipt->to);
    } else if (event->kind == RUN_EVENT_LOAD && event->code->kind != FUELDBG_CODE_LOADED_MEMORY) {
        append_whole_id(writer, ", which is ", &event->code->id);
    }
}

static void put_event(struct run_writer *writer, const struct run_event *event, unsigned depth)
{
    static const char *const kinds[] = {[RUN_EVENT_LOG] = "log",
                                        [RUN_EVENT_COINS] = "coins",
                                        [RUN_EVENT_STORAGE] = "storage",
                                        [RUN_EVENT_LOAD] = "code",
                                        [RUN_EVENT_NOTE] = "note"};
    begin_line(writer, depth, kinds[event->kind]);
    run_append_event(writer->text, writer->record, event);
    json_put_string(writer->json, "text", writer->text->str);
    make_whole(writer, event);
    put_text(writer, "whole");
    json_end_object(writer->json);
}

static void put_call(struct run_writer *writer, const struct run_call *call, unsigned depth)
{
    put_heading(writer, call, depth);
    for (guint i = 0; i < call->events->len; i++) {
        const struct run_event *event = run_call_event(call, i);
        if (event->call)
            put_call(writer, event->call, depth + 1);
        else
            put_event(writer, event, depth + 1);
    }
    if (call->end != CALL_RETURNED && call->end != CALL_FAILED)
        return;
    begin_line(writer, depth + 1, call->end == CALL_FAILED ? "failed" : "returned");
    if (call->result) {
        put_value(writer, "text", call->result, true);
        put_value(writer, "whole", call->result, false);
    } else {
        json_put_string(writer->json, "text", call->reason ?: "");
    }
    json_end_object(writer->json);
}

static void put_storage_change(struct run_writer *writer, const struct run_storage_change *change)
{
    json_begin_array(writer->json, NULL);
    put_id(writer, NULL, ID_CONTRACT, &change->contract);
    append_field(writer, change);
    put_text(writer, NULL);
    append_stored(writer, "", change, &change->before);
    put_text(writer, NULL);
    append_stored(writer, "", change, &change->after);
    put_text(writer, NULL);
    json_end_array(writer->json);
}

static void put_balance_change(struct run_writer *writer, const struct run_balance_change *change)
{
    struct json_writer *json = writer->json;
    json_begin_array(json, NULL);
    if (change->holder == HOLDER_INPUTS)
        json_put_string(json, NULL, "the transaction's inputs");
    else
        put_id(writer, NULL, change->holder == HOLDER_CONTRACT ? ID_CONTRACT : ID_ANY, &change->id);
    put_id(writer, NULL, ID_ASSET, &change->asset);
    json_put_printf(json, NULL, "%s%s", change->gain[0] == '-' ? "" : "+", change->gain);
    if (change->has_balance) {
        json_put_printf(json, NULL, "%" PRIu64, change->before);
        json_put_printf(json, NULL, "%" PRIu64, change->after);
    }
    json_end_array(json);
}

static void put_changes(struct run_writer *writer)
{
    const struct run_record *record = writer->record;
    json_put_bool(writer->json, "isUndone", record->is_undone);
    json_put_bool(writer->json, "isCut", record->is_cut);
    json_begin_array(writer->json, "storage");
    for (guint i = 0; i < record->storage->len; i++)
        put_storage_change(writer, &g_array_index(record->storage, struct run_storage_change, i));
    json_end_array(writer->json);
    json_begin_array(writer->json, "balances");
    for (guint i = 0; i < record->balances->len; i++)
        put_balance_change(writer, &g_array_index(record->balances, struct run_balance_change, i));
    json_end_array(writer->json);
}

static void put_frame(struct run_writer *writer, const struct run_frame *frame)
{
    struct json_writer *json = writer->json;
    json_begin_object(json, NULL);
    json_put_string(json, "function", frame->function ?: "??");
    json_put_string(json, "code", frame->code ?: "");
    json_put_u64(json, "offset", frame->offset);
    put_program(writer, frame->position.model);
    put_place(writer, "place", &frame->position);
    json_begin_array(json, "variables");
    for (size_t i = 0; i < frame->variables.count; i++) {
        json_begin_array(json, NULL);
        json_put_string(json, NULL, value_name(frame->variables.items[i]));
        put_value(writer, NULL, frame->variables.items[i], false);
        json_end_array(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void put_failure(struct run_writer *writer, const struct run_failure *failure)
{
    json_begin_object(writer->json, NULL);
    json_put_string(writer->json, "reason", failure->reason.summary);
    json_put_string(writer->json, "detail", failure->reason.detail ?: "");
    json_begin_array(writer->json, "frames");
    for (size_t i = 0; i < failure->frame_count; i++)
        put_frame(writer, &failure->frames[i]);
    json_end_array(writer->json);
    json_end_object(writer->json);
}

// Logs are in the tree.
static void put_notes(struct run_writer *writer)
{
    const struct run_record *record = writer->record;
    g_autofree char *remark = verdict_remark(record->run, &record->verdict);
    json_put_string(writer->json, "remark", remark);
    json_begin_array(writer->json, "notes");
    for (guint i = 0; i < record->output->len; i++) {
        const struct run_output *output = &g_array_index(record->output, struct run_output, i);
        if (output->kind != OUTPUT_LOG)
            json_put_string(writer->json, NULL, output->text);
    }
    json_end_array(writer->json);
}

static void put_replay(struct json_writer *json, const struct replay *replay)
{
    json_begin_object(json, "replay");
    json_put_u64(json, "block", replay->block.height);
    json_put_string(json, "heading", replay->heading);
    json_put_u64(json, "receipts", replay->receipt_count);
    json_put_bool(json, "wasSent", !replay->is_dry_run);
    json_put_string(json, "difference", replay->difference);
    json_put_string(json, "remarks", replay->remarks->str);
    json_end_object(json);
}

void page_put_run(struct json_writer *json, struct report *report, const struct replay *replay,
                  const struct run_record *record)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct run_writer writer = {json, report, record, text};
    g_autoptr(GPtrArray) models = run_record_models(record);
    for (guint i = 0; i < models->len; i++)
        report_add_model(report, models->pdata[i]);
    json_put_bool(json, "isTest", run_is_test(record->run));
    json_put_bool(json, "isCall", record->run->kind == LAUNCH_RUN_CALL);
    json_put_u64(json, "gas", record->verdict.outcome.gas_used);
    json_put_string(json, "outcome", record->outcome ?: "");
    put_notes(&writer);
    run_append_premises(text, record->run);
    put_text(&writer, "premises");
    if (record->unchanged) {
        run_append_comparison(text, record);
        put_text(&writer, "comparison");
    }
    if (replay)
        put_replay(json, replay);
    json_begin_array(json, "lines");
    for (guint i = 0; i < record->roots->len; i++)
        put_call(&writer, record->roots->pdata[i], 0);
    json_end_array(json);
    put_changes(&writer);
    json_begin_array(json, "failures");
    for (guint i = 0; i < record->failures->len; i++)
        put_failure(&writer, record->failures->pdata[i]);
    json_end_array(json);
}
