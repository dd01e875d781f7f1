#include "host/recorder/judge.h"

#include <inttypes.h>

#include "common/tx/fields.h"
#include "host/node/receipts.h"

#define VERDICT(outcome, i) (&g_array_index((outcome)->verdicts, struct job_verdict, i))

static bool is_rejected(const struct attempt *attempt)
{
    return attempt->refusal && attempt->tx->kind == TX_SCRIPT && tx_has_predicate(attempt->tx) &&
           g_regex_match_simple("PredicateVerificationFailed|PredicateOwner|PredicateReturned|"
                                "GasMismatch|PanicInstruction",
                                attempt->refusal, G_REGEX_RAW, 0);
}

bool judge_is_refused(const struct attempt *attempt)
{
    return attempt->refusal && !is_rejected(attempt);
}

static const struct receipt *find_receipt(const GArray *receipts, enum receipt_kind kind)
{
    for (guint i = 0; receipts && i < receipts->len; i++) {
        if (g_array_index(receipts, struct receipt, i).kind == kind)
            return &g_array_index(receipts, struct receipt, i);
    }
    return NULL;
}

bool judge_has_succeeded(const struct attempt *attempt)
{
    const struct receipt *result = find_receipt(attempt->receipts, RECEIPT_SCRIPT_RESULT);
    return result && result->result == SCRIPT_SUCCESS;
}

// Without the panics that a dry run adds after the result. They hold no data, so a plain copy does.
static GArray *own_receipts(const struct attempt *attempt, bool *lacks_inputs_ret)
{
    GArray *receipts = g_array_new(false, false, sizeof(struct receipt));
    g_array_append_vals(receipts, attempt->receipts->data, attempt->receipts->len);
    g_autoptr(GArray) missing = receipts_take_missing_inputs(receipts);
    *lacks_inputs_ret = missing->len > 0;
    return receipts;
}

void judge_describe_job(const struct attempt *attempt, bool node_validates,
                        struct recorded_job *job)
{
    bool checks = attempt->validation == VALIDATION_ON ||
                  (attempt->validation == VALIDATION_OF_NODE && node_validates);
    bool lacks_inputs = false;
    g_autoptr(GArray) receipts = attempt->receipts ? own_receipts(attempt, &lacks_inputs) : NULL;
    job->ecal_error_pc = receipts ? receipts_failed_ecal(receipts) : 0;
    job->flags = (checks ? JOB_CHECKS_PREDICATES : 0) | (lacks_inputs ? JOB_ANY_CONTRACT : 0);
    if (!checks || attempt->estimates_predicates)
        job->flags |= JOB_ESTIMATES_PREDICATES;
    if (attempt->kind == RECORDED_ESTIMATED || is_rejected(attempt))
        job->flags |= JOB_SKIPS_SCRIPT;
}

static const struct job_verdict *find_rejection(const struct job_outcome *outcome)
{
    for (guint i = outcome->verdicts->len; i-- > 0;) {
        if (VERDICT(outcome, i)->error)
            return VERDICT(outcome, i);
    }
    return NULL;
}

static char *compare_gas(const GArray *told, const struct job_outcome *outcome)
{
    for (guint i = 0; i < outcome->verdicts->len; i++) {
        const struct job_verdict *verdict = VERDICT(outcome, i);
        uint64_t gas =
            verdict->input < told->len ? g_array_index(told, uint64_t, verdict->input) : 0;
        if (gas != verdict->gas_used)
            return g_strdup_printf("the predicate of input %" PRIu64 " uses %" PRIu64
                                   " gas here and %" PRIu64 " on the node",
                                   verdict->input, verdict->gas_used, gas);
    }
    return NULL;
}

char *judge_difference(const struct attempt *attempt, const struct recorded_job *job,
                       const struct job_outcome *outcome)
{
    const struct job_verdict *rejection = find_rejection(outcome);
    if (outcome->invalidity)
        return g_strdup_printf("it does not run here: %s", outcome->invalidity);
    if (attempt->refusal)
        return rejection ? NULL : g_strdup("its predicates hold here, and did not on the node");
    if (attempt->predicate_gas)
        return compare_gas(attempt->predicate_gas, outcome);
    if (!attempt->receipts)
        return g_strdup(attempt->is_executed ? "its receipts were not asked for in full"
                                             : "the program did not wait for its result");
    if (rejection && job->flags & JOB_CHECKS_PREDICATES)
        return g_strdup_printf("the predicate of input %" PRIu64
                               " fails here (%s), and held on the node",
                               rejection->input, rejection->error);
    g_autoptr(GArray) receipts = own_receipts(attempt, &(bool){false});
    return receipts_compare(outcome->receipts, receipts);
}

// The words of a failure come from its last receipt, and from the logs just before that.
static uint64_t hash_reason(const struct job_outcome *outcome)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    const struct job_verdict *rejection = find_rejection(outcome);
    frame_put_text(bytes, rejection ? rejection->error : NULL);
    for (guint i = outcome->receipts->len; i-- > 0;) {
        const struct receipt *receipt = &g_array_index(outcome->receipts, struct receipt, i);
        if (receipt->kind != RECEIPT_SCRIPT_RESULT && receipt->kind != RECEIPT_REVERT &&
            receipt->kind != RECEIPT_PANIC && receipt->kind != RECEIPT_LOG &&
            receipt->kind != RECEIPT_LOG_DATA)
            break;
        encode_word(bytes, receipt->ra);
        encode_word(bytes, receipt->reason);
        frame_put_bytes(bytes, &receipt->digest, sizeof receipt->digest);
    }
    struct b256 digest = b256_sha256(bytes->data, bytes->len);
    return load_be64(digest.bytes);
}

// A node runs no predicate in a trial. If one is false there and nothing follows, the SDK has
// found that out by itself.
static enum recorded_end end_of(const struct attempt *attempt, const struct job_outcome *outcome)
{
    if (attempt->refusal)
        return is_rejected(attempt) ? RECORDED_REJECTED : RECORDED_REFUSED;
    if (attempt->receipts && !judge_has_succeeded(attempt))
        return RECORDED_FAILED;
    if (outcome && attempt->kind != RECORDED_SENT && find_rejection(outcome))
        return RECORDED_REJECTED;
    return attempt->receipts || attempt->predicate_gas ? RECORDED_SUCCEEDED : RECORDED_UNKNOWN;
}

static enum recorded_nature nature_of(const struct tx *tx, const struct receipt *call)
{
    if (tx->kind != TX_SCRIPT)
        return tx->kind == TX_CREATE || tx->kind == TX_BLOB ? RECORDED_DEPLOYMENT
                                                            : RECORDED_UPGRADE;
    if (call)
        return RECORDED_CALL;
    // The TypeScript SDK gives a transfer a script that only returns.
    return tx_bytes_size(tx->script) > INSTRUCTION_SIZE ? RECORDED_SCRIPT : RECORDED_TRANSFER;
}

void judge_describe_run(const struct attempt *attempt, const struct job_outcome *outcome,
                        struct recorded_run *run)
{
    const struct receipt *result = find_receipt(attempt->receipts, RECEIPT_SCRIPT_RESULT);
    const struct receipt *call = find_receipt(attempt->receipts, RECEIPT_CALL);
    run->kind = attempt->kind;
    run->end = end_of(attempt, outcome);
    run->gas = result ? result->gas : 0;
    run->place = outcome ? outcome->place : 0;
    run->reason = run->place ? hash_reason(outcome) : 0;
    run->id = attempt->id;
    run->contract = call ? call->to : (struct b256){0};
    run->test = attempt->test;
    run->nature = nature_of(attempt->tx, call);
    run->refusal = attempt->refusal;
}
