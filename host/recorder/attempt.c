#include "host/recorder/attempt.h"

#include "common/text.h"
#include "common/tx/tx_request.h"
#include "host/node/graphql.h"
#include "host/node/receipts.h"

enum { MAX_REFUSAL_LENGTH = 1000 };

static const struct {
    const char *name;
    enum recorded_kind kind;
} fields[] = {
    {"submit", RECORDED_SENT},
    {"submitAndAwait", RECORDED_SENT},
    {"submitAndAwaitStatus", RECORDED_SENT},
    {"dryRun", RECORDED_DRY_RUN},
    {"dryRunRecordStorageReads", RECORDED_DRY_RUN},
    {"assembleTx", RECORDED_ASSEMBLED},
    {"estimatePredicates", RECORDED_ESTIMATED},
};

static struct tx *decode(const struct json *hex)
{
    g_autoptr(GByteArray) bytes = json_string(hex) ? text_parse_hex(hex->text, hex->length) : NULL;
    return bytes ? tx_decode(bytes->data, bytes->len, NULL) : NULL;
}

struct attempt *attempt_create_foreign(struct tx *tx)
{
    struct attempt *attempt = g_atomic_rc_box_new0(struct attempt);
    attempt->tx = tx;
    return attempt;
}

static struct attempt *create_one(enum recorded_kind kind, const struct json *hex,
                                  const struct json *arguments)
{
    struct tx *tx = decode(hex);
    if (!tx)
        return NULL;
    struct attempt *attempt = attempt_create_foreign(tx);
    attempt->kind = kind;
    const struct json *validation = json_get(arguments, "utxoValidation");
    if (kind == RECORDED_ASSEMBLED || kind == RECORDED_ESTIMATED)
        attempt->validation = VALIDATION_OFF;
    else if (!json_is_absent(validation))
        attempt->validation = json_is_true(validation) ? VALIDATION_ON : VALIDATION_OFF;
    attempt->estimates_predicates = json_is_true(json_get(arguments, "estimatePredicates"));
    attempt->has_gas_price = graphql_u64(arguments, "gasPrice", &attempt->gas_price, NULL);
    attempt->has_height = graphql_u64(arguments, "blockHeight", &attempt->height, NULL);
    return attempt;
}

// In GraphQL one value may stand for a list of one.
static struct attempt *create_series(const struct json *arguments)
{
    const struct json *list = json_get(arguments, "txs");
    if (json_string(list))
        return create_one(RECORDED_DRY_RUN, list, arguments);
    g_autoptr(attempt) first = NULL;
    struct attempt **last = &first;
    JSON_FOR_EACH (hex, list) {
        if (!(*last = create_one(RECORDED_DRY_RUN, hex, arguments)))
            return NULL;
        last = &(*last)->next;
    }
    return g_steal_pointer(&first);
}

struct attempt *attempt_create(const char *field, const struct json *arguments)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (g_str_equal(field, fields[i].name))
            return fields[i].kind == RECORDED_DRY_RUN
                       ? create_series(arguments)
                       : create_one(fields[i].kind, json_get(arguments, "tx"), arguments);
    }
    return NULL;
}

struct attempt *attempt_ref(struct attempt *attempt)
{
    return g_atomic_rc_box_acquire(attempt);
}

static void clear_attempt(void *pointer)
{
    struct attempt *attempt = pointer;
    tx_destroy(attempt->tx);
    tx_destroy(attempt->draft);
    g_free(attempt->test);
    attempt_unref(attempt->next);
    g_clear_pointer(&attempt->receipts, g_array_unref);
    g_free(attempt->refusal);
    g_clear_pointer(&attempt->predicate_gas, g_array_unref);
}

void attempt_unref(struct attempt *attempt)
{
    if (attempt)
        g_atomic_rc_box_release_full(attempt, clear_attempt);
}

static void read_receipts(struct attempt *attempt, const struct json *holder)
{
    // The second is the TypeScript SDK's alias.
    const struct json *list =
        json_get(holder, "receipts") ?: json_get(holder, "preconfirmationReceipts");
    if (!attempt->receipts && !attempt->refusal && receipts_are_whole(list))
        attempt->receipts = receipts_from_graphql(list, NULL);
}

static void refuse(struct attempt *attempt, const char *words)
{
    if (!attempt->refusal && !attempt->receipts)
        attempt->refusal = g_strndup(words, MAX_REFUSAL_LENGTH);
}

// The TypeScript SDK asks for it under an alias.
static const char *type_of(const struct json *object)
{
    return json_string(json_get(object, "__typename") ?: json_get(object, "type"));
}

bool attempt_status_is_final(const struct json *status)
{
    const char *type = type_of(status);
    return type ? g_str_equal(type, "SuccessStatus") || g_str_equal(type, "FailureStatus")
                : json_count(status) > 0; // it may be
}

static void read_status(struct attempt *attempt, const struct json *status)
{
    const char *type = type_of(status) ?: "";
    if (g_str_has_suffix(type, "SqueezedOutStatus")) {
        refuse(attempt, json_string(json_get(status, "reason")) ?: "it was squeezed out");
        return;
    }
    attempt->was_accepted = true;
    attempt->is_executed |=
        g_str_has_suffix(type, "SuccessStatus") || g_str_has_suffix(type, "FailureStatus");
    if (attempt->is_executed)
        (void)graphql_u64(status, "time", &attempt->time, NULL);
    read_receipts(attempt, status);
}

static void read_dry_run(struct attempt *attempt, const struct json *value)
{
    JSON_FOR_EACH (result, json_get(value, "txStatuses") ?: value) {
        read_receipts(attempt, result);
        read_receipts(attempt, json_get(result, "status"));
        attempt->is_executed = true;
        if (!(attempt = attempt->next))
            break;
    }
}

static void read_assembly(struct attempt *attempt, const struct json *value)
{
    const struct json *told = json_get(value, "transaction");
    struct tx *assembled =
        decode(json_get(told, "rawPayload")) ?: tx_from_assembly(attempt->tx, told, NULL);
    if (!assembled)
        return;
    attempt->draft = attempt->tx;
    attempt->tx = assembled;
    attempt->is_executed = true;
    attempt->has_gas_price = graphql_u64(value, "gasPrice", &attempt->gas_price, NULL);
    read_receipts(attempt, json_get(value, "status"));
}

static void read_estimate(struct attempt *attempt, const struct json *value)
{
    g_autoptr(tx) estimated = decode(json_get(value, "rawPayload"));
    const struct json *inputs = json_get(value, "inputs");
    guint count = attempt->tx->inputs->len;
    if ((estimated ? estimated->inputs->len : json_count(inputs)) != count)
        return;
    attempt->predicate_gas = g_array_new(false, false, sizeof(uint64_t));
    for (guint i = 0; i < count; i++) {
        uint64_t gas = estimated ? tx_input(estimated, i)->predicate_gas_used : 0;
        (void)graphql_u64(json_at(inputs, i), "predicateGasUsed", &gas, NULL);
        g_array_append_val(attempt->predicate_gas, gas);
    }
}

void attempt_read_answer(struct attempt *attempt, const struct json *value, const char *error)
{
    if (json_is_absent(value)) {
        // Once the node has the transaction, an error is only one of the stream.
        for (struct attempt *each = attempt; error && each && !each->was_accepted;
             each = each->next)
            refuse(each, error);
    } else if (attempt->kind == RECORDED_SENT) {
        read_status(attempt, value);
    } else if (attempt->kind == RECORDED_DRY_RUN) {
        read_dry_run(attempt, value);
    } else if (attempt->kind == RECORDED_ASSEMBLED) {
        read_assembly(attempt, value);
    } else {
        read_estimate(attempt, value);
    }
}

const struct b256 *attempt_deployed_contract(const struct tx *tx)
{
    for (guint i = 0; tx->kind == TX_CREATE && i < tx->outputs->len; i++) {
        if (tx_output(tx, i)->kind == OUTPUT_CONTRACT_CREATED)
            return &tx_output(tx, i)->contract_id;
    }
    return NULL;
}
