// Transactions and receipts in the JSON of the fuel-tx crate.
#pragma once

#include "common/json_writer.h"
#include "common/tx/receipt.h"
#include "common/tx/tx.h"

struct tx *tx_from_json(const struct json *json, GError **error);

void tx_write_outputs_json(struct json_writer *writer, const char *key, const struct tx *tx);

// Release the result with receipt_clear().
bool receipt_from_json(const struct json *json, struct receipt *ret, GError **error);
void receipt_write_json(struct json_writer *writer, const char *key, const struct receipt *receipt);

// Reads each item of the list `key` into the transaction. An error names the item.
bool tx_read_list(struct tx *tx, const struct json *object, const char *key,
                  bool (*read)(struct tx *, const struct json *, GError **), GError **error);
