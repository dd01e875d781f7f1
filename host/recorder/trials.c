#include "host/recorder/trials.h"

#include "common/tx/fields.h"
#include "common/tx/receipt.h"
#include "host/launch/draft.h"

// The TypeScript SDK pays for an estimate with a made-up coin of at least this amount.
#define MADE_UP_AMOUNT UINT64_C(100000000000000000)

enum { MAX_OPEN_CALLS = 256 }; // for one purpose

// What matters of a run.
struct features {
    enum recorded_kind kind;
    struct b256 id;
    uint64_t height;
    GArray *coins;      // struct b256: a hash for each, but for the Rust SDK's made-up one
    bool has_zero_coin; // that one
    bool has_sender, is_rich, is_signed, can_be_signed;
    bool has_failed;
};

struct pending_call {
    struct test_call public;
    struct features last;
};

struct trials {
    GHashTable *open;              // a purpose, to an array of struct pending_call, the latest last
    struct pending_call *finished; // the last that was
};

static void destroy_call(void *pointer)
{
    struct pending_call *call = pointer;
    if (call)
        g_array_unref(call->last.coins);
    g_free(call);
}

struct trials *trials_create(void)
{
    struct trials *trials = g_new0(struct trials, 1);
    trials->open = g_hash_table_new_full(b256_key_hash, b256_key_equal, g_free,
                                         (GDestroyNotify)g_ptr_array_unref);
    return trials;
}

void trials_destroy(struct trials *trials)
{
    g_hash_table_unref(trials->open);
    destroy_call(trials->finished);
    g_free(trials);
}

// A hash of what the test asked for, without what the SDK adds.
static struct b256 purpose_of(const struct tx *tx)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    encode_word(bytes, tx->kind);
    frame_put_bytes(bytes, tx_bytes_data(tx->script_data), tx_bytes_size(tx->script_data));
    for (guint i = 0; i < tx->outputs->len; i++) {
        const struct tx_output *output = tx_output(tx, i);
        if (output->kind != OUTPUT_COIN)
            continue;
        frame_put_bytes(bytes, &output->to, sizeof output->to);
        frame_put_bytes(bytes, &output->asset_id, sizeof output->asset_id);
        encode_word(bytes, output->amount);
    }
    return b256_sha256_pair(bytes->data, bytes->len, tx_bytes_data(tx->script),
                            tx_bytes_size(tx->script));
}

static struct features read_coins(const struct tx *tx)
{
    struct features features = {.coins = g_array_new(false, false, sizeof(struct b256))};
    for (guint i = 0; i < tx->inputs->len; i++) {
        const struct tx_input *input = tx_input(tx, i);
        const struct b256 *name = input->kind == INPUT_COIN ? &input->utxo_tx_id : &input->nonce;
        if (input->kind == INPUT_CONTRACT)
            continue;
        features.has_sender |= !b256_equal(&input->owner, &(struct b256){0});
        features.is_rich |= input->amount >= MADE_UP_AMOUNT;
        features.can_be_signed |= tx_bytes_size(input->predicate) > 0;
        struct b256 coin = b256_sha256_pair(name, sizeof *name, &input->utxo_output_index,
                                            sizeof input->utxo_output_index);
        if (input->kind == INPUT_COIN && b256_equal(name, &(struct b256){0}) &&
            input->utxo_output_index == 0)
            features.has_zero_coin = true;
        else
            g_array_append_val(features.coins, coin);
    }
    return features;
}

static struct features read_features(const struct attempt *attempt, enum recorded_end end)
{
    static const uint8_t blank[SIGNATURE_SIZE];
    const struct tx *tx = attempt->tx;
    struct features features = read_coins(tx);
    features.kind = attempt->kind;
    features.id = attempt->id;
    features.has_failed = end == RECORDED_FAILED || end == RECORDED_REFUSED;
    for (guint i = 0; i < tx->witnesses->len; i++) {
        GBytes *witness = tx->witnesses->pdata[i];
        if (tx_bytes_size(witness) != SIGNATURE_SIZE)
            continue;
        features.can_be_signed = true;
        features.is_signed |= memcmp(tx_bytes_data(witness), blank, sizeof blank) != 0;
    }
    return features;
}

// Trials turn the check of coins off. So does the Rust SDK's reading of state, but that has its fee
// set and no room for a signature.
static bool is_final(const struct attempt *attempt, const struct features *features)
{
    return attempt->validation != VALIDATION_OFF ||
           (attempt->kind == RECORDED_DRY_RUN && features->has_zero_coin &&
            !features->can_be_signed && attempt->tx->policies[POLICY_MAX_FEE] > 0);
}

static bool lacks_input_or_output(const GArray *receipts)
{
    for (guint i = 0; receipts && i < receipts->len; i++) {
        const struct receipt *receipt = &g_array_index(receipts, struct receipt, i);
        if (receipt->reason == PANIC_CONTRACT_NOT_IN_INPUTS || draft_lacks_output(receipt))
            return true;
    }
    return false;
}

static bool spends_all(const GArray *coins, const GArray *earlier)
{
    for (guint i = 0; i < earlier->len; i++) {
        if (coins->len == 0 ||
            !memmem(coins->data, coins->len * sizeof(struct b256),
                    &g_array_index(earlier, struct b256, i), sizeof(struct b256)))
            return false;
    }
    return true;
}

enum fit { FIT_NONE, FIT_FUNDED, FIT_SAME_COINS };

// A call keeps its coins from one run to the next, but for the step from made-up to real ones.
// Each new call makes up new ones, which is how a read that is repeated counts twice.
static enum fit judge(const struct pending_call *call, const struct features *next,
                      const GArray *brought, bool ends)
{
    const struct features *last = &call->last;
    bool is_repeated =
        last->is_signed && last->kind == next->kind && !ends && b256_equal(&last->id, &next->id);
    bool was_given_up = last->has_failed && !call->public.is_rough && !next->has_failed;
    bool needed_signature =
        last->kind == RECORDED_DRY_RUN && !last->is_signed && last->height == next->height;
    if (is_repeated || (was_given_up && !needed_signature) ||
        (last->kind == RECORDED_ASSEMBLED && next->kind == RECORDED_ASSEMBLED))
        return FIT_NONE;
    if (spends_all(brought, last->coins))
        return FIT_SAME_COINS;
    if (was_given_up || last->kind == RECORDED_ASSEMBLED || next->kind == RECORDED_ASSEMBLED)
        return FIT_NONE;
    bool is_funded = ends || (last->is_rich ? !next->is_rich : next->is_signed && !last->is_signed);
    return is_funded ? FIT_FUNDED : FIT_NONE;
}

static struct pending_call *take_call(GPtrArray *open, const struct attempt *attempt,
                                      const struct features *features, bool ends)
{
    g_autoptr(GArray) brought =
        attempt->draft ? read_coins(attempt->draft).coins : g_array_ref(features->coins);
    enum fit best = FIT_NONE;
    guint index = 0;
    for (guint i = open->len; i-- > 0 && best != FIT_SAME_COINS;) {
        enum fit fit = judge(open->pdata[i], features, brought, ends);
        index = fit > best ? i : index;
        best = MAX(best, fit);
    }
    if (best == FIT_NONE)
        return g_new0(struct pending_call, 1);
    struct pending_call *call = g_ptr_array_steal_index(open, index);
    g_array_unref(call->last.coins);
    return call;
}

struct test_call *trials_place(struct trials *trials, const struct attempt *attempt,
                               enum recorded_end end, uint64_t height)
{
    struct b256 purpose = purpose_of(attempt->tx);
    GPtrArray *open = g_hash_table_lookup(trials->open, &purpose);
    if (!open) {
        open = g_ptr_array_new_with_free_func(destroy_call);
        g_hash_table_insert(trials->open, g_memdup2(&purpose, sizeof purpose), open);
    }
    struct features features = read_features(attempt, end);
    features.height = height;
    bool ends = is_final(attempt, &features);
    struct pending_call *call = take_call(open, attempt, &features, ends);
    call->last = features;
    call->public.is_rough = !ends && attempt->kind != RECORDED_ASSEMBLED &&
                            (features.has_zero_coin || lacks_input_or_output(attempt->receipts));
    call->public.lacks_sender = call->public.is_rough && !features.has_sender;
    if (ends) {
        destroy_call(trials->finished);
        trials->finished = call;
    } else {
        g_ptr_array_add(open, call);
    }
    if (open->len > MAX_OPEN_CALLS)
        g_ptr_array_remove_index(open, 0);
    if (open->len == 0)
        g_hash_table_remove(trials->open, &purpose);
    return &call->public;
}
