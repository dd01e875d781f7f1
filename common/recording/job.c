#include "common/recording/job.h"

#include "common/recording/change.h"
#include "common/tx/fields.h"
#include "common/tx/receipt.h"

static const struct field job_fields[] = {
    FIELD(recorded_job, chain, U32, "chain"),
    FIELD(recorded_job, rules, U32, "rules"),
    FIELD(recorded_job, flags, U32, "flags"),
    FIELD(recorded_job, ecal_error_pc, U64, "ecal_error_pc"),
    FIELD(recorded_job, block.height, U32, "height"),
    FIELD(recorded_job, block.time, U64, "time"),
    FIELD(recorded_job, block.gas_price, U64, "gas_price"),
    FIELD(recorded_job, block.coinbase, B256, "coinbase"),
    {0},
};

GPtrArray *job_code_members(struct tx *tx)
{
    GPtrArray *members = g_ptr_array_new();
    if (tx_bytes_size(tx->script) > 0)
        g_ptr_array_add(members, &tx->script);
    for (guint i = 0; i < tx->inputs->len; i++) {
        if (tx_bytes_size(tx_input(tx, i)->predicate) > 0)
            g_ptr_array_add(members, &tx_input(tx, i)->predicate);
    }
    return members;
}

void frame_put_job(GByteArray *out, const struct recorded_job *job)
{
    fields_encode(job, job_fields, out);
    g_autoptr(GBytes) bytes = tx_encode(job->tx, NULL);
    frame_put_bytes(out, tx_bytes_data(bytes), tx_bytes_size(bytes));
}

bool frame_job(struct cursor *body, const struct timeline *timeline, struct recorded_job *ret,
               GError **error)
{
    struct recorded_job job = {0};
    bool fits = fields_decode(&job, job_fields, body);
    struct cursor bytes = frame_bytes(body);
    if (!fits || body->overrun || job.chain >= timeline->chains->len ||
        job.rules >= timeline->rules->len)
        return error_fail(error, "a run is malformed");
    g_autoptr(tx) tx = tx_decode(bytes.data, bytes.size, error);
    if (!tx)
        return false;
    g_autoptr(GPtrArray) members = job_code_members(tx);
    for (guint i = 0; i < members->len; i++) {
        GBytes **member = members->pdata[i];
        GBytes *code = timeline_code(timeline, *member);
        if (!code)
            return error_fail(error, "a run names code that the recording lacks");
        g_bytes_unref(*member);
        *member = g_bytes_ref(code);
    }
    job.tx = g_steal_pointer(&tx);
    *ret = job;
    return true;
}

static void clear_verdict(void *verdict)
{
    g_free(((struct job_verdict *)verdict)->error);
}

struct job_outcome *job_outcome_create(void)
{
    struct job_outcome *outcome = g_new0(struct job_outcome, 1);
    outcome->verdicts = g_array_new(false, false, sizeof(struct job_verdict));
    g_array_set_clear_func(outcome->verdicts, clear_verdict);
    outcome->receipts = receipt_array_create();
    outcome->changes = change_array_create();
    return outcome;
}

void job_outcome_destroy(struct job_outcome *outcome)
{
    if (!outcome)
        return;
    g_free(outcome->invalidity);
    g_array_unref(outcome->verdicts);
    g_array_unref(outcome->receipts);
    g_array_unref(outcome->changes);
    g_free(outcome->method);
    g_free(outcome);
}

void frame_put_outcome(GByteArray *out, const struct job_outcome *outcome)
{
    frame_put_text(out, outcome->invalidity);
    encode_word(out, outcome->lacks);
    frame_put_key(out, &outcome->lacked);
    encode_word(out, outcome->verdicts->len);
    for (guint i = 0; i < outcome->verdicts->len; i++) {
        const struct job_verdict *verdict =
            &g_array_index(outcome->verdicts, struct job_verdict, i);
        encode_word(out, verdict->input);
        encode_word(out, verdict->gas_used);
        frame_put_text(out, verdict->error);
    }
    frame_put_receipts(out, outcome->receipts);
    frame_put_changes(out, outcome->changes);
    frame_put_text(out, outcome->method);
    encode_word(out, outcome->place);
}

struct job_outcome *frame_outcome(struct cursor *body)
{
    g_autoptr(job_outcome) outcome = job_outcome_create();
    outcome->invalidity = g_strdup(frame_text(body));
    outcome->lacks = frame_word(body);
    outcome->lacked = frame_key(body);
    for (uint64_t left = frame_word(body); left > 0 && !body->overrun; left--) {
        struct job_verdict verdict = {.input = frame_word(body)};
        verdict.gas_used = frame_word(body);
        verdict.error = g_strdup(frame_text(body));
        g_array_append_val(outcome->verdicts, verdict);
    }
    g_array_unref(outcome->receipts);
    outcome->receipts = frame_receipts(body);
    g_array_unref(outcome->changes);
    outcome->changes = frame_changes(body);
    outcome->method = g_strdup(frame_text(body));
    outcome->place = frame_word(body);
    return body->overrun ? NULL : g_steal_pointer(&outcome);
}
