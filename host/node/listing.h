// A block with its transactions and their receipts, as a node's GraphQL API gives it.
#pragma once

#include "host/node/replay.h"

#define LISTING_HEADER                                                                             \
    "header{height time consensusParametersVersion stateTransitionBytecodeVersion "                \
    "transactionsCount}"
#define LISTING_MINT "isMint mintGasPrice inputContract{contractId}"

// The fields to ask of a Block.
char *listing_selection(void);

// Sets the height, time, gas price and coinbase, for which the two selections above suffice.
bool listing_read_block(const struct json *block, struct block_context *context, GError **error);

// Whether the block has the transaction and its receipts.
bool listing_has(const struct json *block, const struct b256 *id);

// Fills in the transaction `replay->id` and what came before it. The replay has its block.
bool listing_select(const struct json *block, struct replay *replay, GError **error);
