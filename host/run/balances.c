#include "host/run/balances.h"

#include "common/bytes.h"
#include "common/literal.h"
#include "host/engine/examine.h"

struct account {
    struct b256 id, asset;
    enum run_holder holder;
    // Coins can be minted and sent away again and again, so a word is not enough.
    __extension__ __int128 gain;
};

struct balance_log {
    struct run_record *record;
    GPtrArray *accounts; // in the order of their first change
    GHashTable *known;   // the same, as a set
};

static guint account_hash(gconstpointer key)
{
    const struct account *account = key;
    return b256_key_hash(&account->id) * 31 + b256_key_hash(&account->asset);
}

static gboolean account_equal(gconstpointer left, gconstpointer right)
{
    const struct account *a = left, *b = right;
    return a->holder == b->holder && b256_equal(&a->id, &b->id) && b256_equal(&a->asset, &b->asset);
}

struct balance_log *balance_log_create(struct run_record *record)
{
    struct balance_log *log = g_new(struct balance_log, 1);
    *log = (struct balance_log){record, g_ptr_array_new_with_free_func(g_free),
                                g_hash_table_new(account_hash, account_equal)};
    return log;
}

void balance_log_destroy(struct balance_log *log)
{
    g_hash_table_unref(log->known);
    g_ptr_array_unref(log->accounts);
    g_free(log);
}

static struct account *find_account(struct balance_log *log, struct account wanted)
{
    struct account *account = g_hash_table_lookup(log->known, &wanted);
    if (!account) {
        account = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(log->known, account);
        g_ptr_array_add(log->accounts, account);
    }
    return account;
}

void balance_log_add(struct balance_log *log, const struct run_call *call,
                     const struct receipt *receipt)
{
    enum receipt_kind kind = receipt->kind;
    bool to_contract = kind == RECEIPT_CALL || kind == RECEIPT_TRANSFER;
    bool has_receiver = to_contract || kind == RECEIPT_TRANSFER_OUT;
    if (!receipt->val || (!has_receiver && kind < RECEIPT_MESSAGE_OUT))
        return;
    struct b256 asset = run_record_asset(log->record, receipt);
    enum run_holder sender = call->kind == CALL_CONTRACT ? HOLDER_CONTRACT : HOLDER_INPUTS;
    struct account *own =
        find_account(log, (struct account){call->contract, asset, .holder = sender});
    if (kind == RECEIPT_MINT)
        own->gain += receipt->val;
    else
        own->gain -= receipt->val;
    enum run_holder receiver = to_contract ? HOLDER_CONTRACT : HOLDER_ADDRESS;
    if (has_receiver)
        find_account(log, (struct account){receipt->to, asset, .holder = receiver})->gain +=
            receipt->val;
}

static const char *describe_gain(struct arena *arena, const struct account *account)
{
    __extension__ unsigned __int128 size = account->gain < 0 ? -account->gain : account->gain;
    uint8_t bytes[sizeof size];
    store_be64(bytes, (uint64_t)(size >> 64));
    store_be64(bytes + WORD_SIZE, (uint64_t)size);
    g_autoptr(GString) text = g_string_new(account->gain < 0 ? "-" : "");
    literal_append_decimal(text, bytes, sizeof bytes);
    return arena_strdup(arena, text->str);
}

void balance_log_sum(const struct balance_log *log, struct session *session)
{
    for (guint i = 0; i < log->accounts->len; i++) {
        const struct account *account = log->accounts->pdata[i];
        if (account->gain == 0)
            continue;
        struct run_balance_change change = {account->holder, account->id, account->asset,
                                            .gain = describe_gain(log->record->arena, account)};
        change.has_balance = account->holder == HOLDER_CONTRACT &&
                             session_read_balance(session, account->id.bytes, account->asset.bytes,
                                                  &change.after, NULL);
        change.before = change.has_balance ? (uint64_t)(change.after - account->gain) : 0;
        g_array_append_val(log->record->balances, change);
    }
}
