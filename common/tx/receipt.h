// Receipts: what a transaction reports as it runs.
#pragma once

#include "common/panic.h"
#include "common/tx/b256.h"

// The numbers are those of the canonical encoding.
enum receipt_kind {
    RECEIPT_CALL,
    RECEIPT_RETURN,
    RECEIPT_RETURN_DATA,
    RECEIPT_PANIC,
    RECEIPT_REVERT,
    RECEIPT_LOG,
    RECEIPT_LOG_DATA,
    RECEIPT_TRANSFER,
    RECEIPT_TRANSFER_OUT,
    RECEIPT_SCRIPT_RESULT,
    RECEIPT_MESSAGE_OUT,
    RECEIPT_MINT,
    RECEIPT_BURN,
    RECEIPT_KIND_COUNT,
};

enum script_result { SCRIPT_SUCCESS, SCRIPT_REVERT, SCRIPT_PANIC };

// Members are named as in the JSON; those that the kind does not have are 0.
struct receipt {
    enum receipt_kind kind;
    struct b256 id;       // the running contract, zeros for the script; a message's sender;
                          // `contract_id` of a mint or burn
    struct b256 to;       // also a message's recipient, and `contract_id` of a panic
    struct b256 asset_id; // also `sub_id` of a mint or burn, and a message's nonce
    struct b256 digest;
    uint64_t pc, is;
    uint64_t val; // also `amount`
    uint64_t ra, rb, rc, rd;
    uint64_t gas; // also `gas_used`
    uint64_t param1, param2;
    uint64_t ptr, len;
    enum script_result result;
    enum panic_reason reason;
    uint32_t instruction; // that panicked
    bool has_contract_id; // a panic's
    GBytes *data;         // holds a reference; NULL if it was left out
};

// Releases `data`.
void receipt_clear(struct receipt *receipt);

// An array of struct receipt that clears its elements.
GArray *receipt_array_create(void);

// "LogData" and so on.
const char *receipt_kind_name(enum receipt_kind kind);

bool receipt_kind_has_data(enum receipt_kind kind);

// The plain fields of each kind, in canonical order (fields.h). That leaves out `data`, `result`,
// and a panic's `reason`, `instruction` and contract id.
extern const struct field *const receipt_fields[RECEIPT_KIND_COUNT];
