// A transaction that a program gave to a node, and what the node answered.
#pragma once

#include "common/json.h"
#include "host/recording/run.h"

enum validation { VALIDATION_OF_NODE, VALIDATION_ON, VALIDATION_OFF };

struct attempt {
    enum recorded_kind kind;
    struct tx *tx;    // as the node ran it
    struct tx *draft; // what assembleTx was given, once it has answered; else NULL
    struct b256 id;   // once the chain is known
    char *test;
    struct attempt *next; // of the same dry run, which sees this one's changes

    enum validation validation; // of coins and predicates
    bool estimates_predicates;  // the node was to find their gas
    bool has_gas_price, has_height;
    uint64_t gas_price, height;

    // The answer. At most one of the three is set.
    GArray *receipts;
    char *refusal;
    GArray *predicate_gas; // uint64_t, for each input
    bool was_accepted;     // the node said that it has it in its pool, or in a block
    bool is_executed;      // it said that it ran it
    uint64_t time;         // of its block, or 0

    // For host/recorder/follower.
    bool is_answered, is_taken;
    uint64_t begun, ended;  // on the follower's clock
    uint64_t lowest_height; // the node had this block when it got the request
    uint64_t tried_height;  // the last block after which it did not match, plus one
    unsigned refreshes;
};

// For the root field of that name, or NULL if it brings no transaction that can be read.
struct attempt *attempt_create(const char *field, const struct json *arguments);

// A transaction in a block that no program under our eyes has sent. Takes it.
struct attempt *attempt_create_foreign(struct tx *tx);

struct attempt *attempt_ref(struct attempt *attempt);
void attempt_unref(struct attempt *attempt);
AUTOPTR(attempt, attempt_unref)

// From the field's value in a reply or an event. `error` is the reply's first, or NULL.
void attempt_read_answer(struct attempt *attempt, const struct json *value, const char *error);

// Whether the value is the status of a transaction that is in a block.
bool attempt_status_is_final(const struct json *status);

// The id of the contract that the transaction creates, or NULL.
const struct b256 *attempt_deployed_contract(const struct tx *tx);
