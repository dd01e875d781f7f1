// A block with its transactions and their receipts, as a node's GraphQL API gives it.
#pragma once

#include "host/node/replay.h"

#define BLOCK_REPLY_HEADER                                                                         \
    "header{height time consensusParametersVersion stateTransitionBytecodeVersion "                \
    "transactionsCount}"
#define BLOCK_REPLY_MINT "isMint mintGasPrice inputContract{contractId}"

// The fields to ask of a Block.
char *block_reply_selection(void);

// Sets the height, time, gas price and coinbase, for which the two selections above suffice.
bool block_reply_read_context(const struct json *block, struct block_context *context,
                              GError **error);

// Whether the block has the transaction and its receipts.
bool block_reply_has(const struct json *block, const struct b256 *id);

// Fills in the transaction `replay->id` and what came before it. The replay has its block.
bool block_reply_select(const struct json *block, struct replay *replay, GError **error);
