// Transactions: their fields, canonical bytes and ids. JSON is in tx_json.h.
#pragma once

#include "common/tx/b256.h"
#include "common/tx/release.h"

struct chain_config;

enum { SIGNATURE_SIZE = 64 };

// The numbers of these three are those of the canonical encoding.
enum tx_kind { TX_SCRIPT, TX_CREATE, TX_MINT, TX_UPGRADE, TX_UPLOAD, TX_BLOB };
enum tx_input_kind { INPUT_COIN, INPUT_CONTRACT, INPUT_MESSAGE };
enum tx_output_kind {
    OUTPUT_COIN,
    OUTPUT_CONTRACT,
    OUTPUT_CHANGE,
    OUTPUT_VARIABLE,
    OUTPUT_CONTRACT_CREATED,
};

enum tx_policy {
    POLICY_TIP,
    POLICY_WITNESS_LIMIT,
    POLICY_MATURITY,
    POLICY_MAX_FEE,
    POLICY_EXPIRATION,
    POLICY_OWNER,
    POLICY_COUNT,
};

// Throughout, a GBytes member holds a reference, and NULL is the same as empty.
static inline size_t tx_bytes_size(GBytes *bytes)
{
    return bytes ? g_bytes_get_size(bytes) : 0;
}

// Never NULL.
static inline const uint8_t *tx_bytes_data(GBytes *bytes)
{
    return tx_bytes_size(bytes) ? g_bytes_get_data(bytes, NULL) : (const uint8_t *)"";
}

// The largest number stays as it is, since nothing has room for it.
static inline uint64_t pad_to_word(uint64_t size)
{
    return size > UINT64_MAX - 7 ? UINT64_MAX : (size + 7) & ~UINT64_C(7);
}

// Fields that the kind does not have are 0. A coin or message with no predicate is signed.
struct tx_input {
    enum tx_input_kind kind;
    struct b256 utxo_tx_id; // coin, contract
    uint64_t utxo_output_index;
    uint64_t pointer_block_height; // coin, contract
    uint64_t pointer_tx_index;
    struct b256 owner; // coin; a message's recipient
    uint64_t amount;
    struct b256 asset_id;                              // coin
    struct b256 contract_id, balance_root, state_root; // contract
    struct b256 sender, nonce;                         // message
    GBytes *data;                                      // message
    uint64_t witness_index;
    uint64_t predicate_gas_used;
    GBytes *predicate, *predicate_data;
};

struct tx_output {
    enum tx_output_kind kind;
    struct b256 to, asset_id; // coin, change, variable
    uint64_t amount;
    uint64_t input_index;     // contract
    struct b256 balance_root; // contract
    struct b256 state_root;   // contract, contract created
    struct b256 contract_id;  // contract created
};

struct tx_storage_slot {
    struct b256 key, value;
};

// Of a mint, an upgrade or an upload, which change nothing that a script reads, only `kind` is
// kept, and they cannot be written.
struct tx {
    enum tx_kind kind;

    uint64_t script_gas_limit; // script
    struct b256 receipts_root;
    GBytes *script, *script_data;

    uint64_t payload_witness_index; // the code of a create, the data of a blob
    struct b256 salt;               // create
    GArray *storage_slots;          // create: struct tx_storage_slot
    struct b256 blob_id;            // blob

    uint64_t policy_bits; // 1 << enum tx_policy
    uint64_t policies[POLICY_COUNT];
    GArray *inputs;       // struct tx_input; frees their GBytes
    GArray *outputs;      // struct tx_output
    GPtrArray *witnesses; // GBytes, never NULL
};

// With empty arrays.
struct tx *tx_create(enum tx_kind kind);
void tx_destroy(struct tx *tx);
AUTOPTR(tx, tx_destroy)

static inline struct tx_input *tx_input(const struct tx *tx, size_t index)
{
    return &g_array_index(tx->inputs, struct tx_input, index);
}

static inline struct tx_output *tx_output(const struct tx *tx, size_t index)
{
    return &g_array_index(tx->outputs, struct tx_output, index);
}

static inline bool tx_has_policy(const struct tx *tx, enum tx_policy policy)
{
    return tx->policy_bits >> policy & 1;
}

// The enum vm_rule bits without which the transaction is not valid.
static inline unsigned tx_rules_needed(const struct tx *tx)
{
    return (tx_has_policy(tx, POLICY_EXPIRATION) ? RULE_EXPIRATION_POLICY : 0) |
           (tx_has_policy(tx, POLICY_OWNER) ? RULE_OWNER_POLICY : 0);
}

bool tx_has_predicate(const struct tx *tx);

struct tx *tx_copy(const struct tx *tx);

// Zeroes what the block producer fills in, which gives the transaction that a program sees.
void tx_clear_malleable(struct tx *tx);

struct b256 tx_id(const struct tx *tx, uint64_t chain_id);

// Where the parts of a transaction lie in its canonical bytes. The arrays hold uint64_t.
struct tx_layout {
    uint64_t script, script_data;
    GArray *inputs, *outputs, *witnesses;
};

// Canonical bytes. Fills `layout` unless it is NULL; release that with tx_layout_clear().
GBytes *tx_encode(const struct tx *tx, struct tx_layout *layout);
void tx_layout_clear(struct tx_layout *layout);
struct tx *tx_decode(const uint8_t *bytes, size_t size, GError **error);

// Reads JSON, hexadecimal text or canonical bytes, whichever `bytes` are.
struct tx *tx_parse(const uint8_t *bytes, size_t size, GError **error);
struct tx *tx_load(const char *path, GError **error);

// The transaction in which forc test runs `script`: one coin of amount 1, an input and an output
// for each contract, and all the gas that `chain` allows. `script_data` may be NULL. The witness
// has the size of forc's but is no signature.
struct tx *tx_create_for_test(GBytes *script, GBytes *script_data, const struct b256 *contracts,
                              size_t contract_count, const struct chain_config *chain);

// The gas that a script transaction costs before its script runs, and the most that it can cost.
uint64_t tx_min_gas(const struct tx *tx, const struct chain_config *chain);
uint64_t tx_max_gas(const struct tx *tx, const struct chain_config *chain);

// In canonical bytes, as the witness limit counts them.
uint64_t tx_witnesses_size(const struct tx *tx);

// What that much gas costs in the base asset, with the tip.
uint64_t tx_fee(const struct tx *tx, const struct chain_config *chain, uint64_t gas,
                uint64_t gas_price);
