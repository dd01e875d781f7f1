// A block with its transactions and their receipts, as a node's GraphQL API gives it.
#pragma once

#include "host/node/replay.h"

#define BLOCK_REPLY_HEADER                                                                         \
    "header{height time consensusParametersVersion stateTransitionBytecodeVersion "                \
    "transactionsCount}"
#define BLOCK_REPLY_MINT "isMint mintGasPrice inputContract{contractId}"
#define BLOCK_REPLY_CONTEXT BLOCK_REPLY_HEADER " transactions{" BLOCK_REPLY_MINT "}"

// What a reply has for `chain{latestBlock{...}}`, or NULL.
static inline const struct json *block_reply_latest(const struct json *data)
{
    return json_get(json_get(data, "chain"), "latestBlock");
}

// The fields to ask of a Block.
char *block_reply_selection(void);

// Sets the height, time, gas price and coinbase, for which BLOCK_REPLY_CONTEXT suffices.
bool block_reply_read_context(const struct json *block, struct block_context *context,
                              GError **error);

// Whether the block has the transaction and its receipts.
bool block_reply_has(const struct json *block, const struct b256 *id);

// Fills in the transaction `replay->id` and what came before it. The replay has its block.
bool block_reply_select(const struct json *block, struct replay *replay, GError **error);
