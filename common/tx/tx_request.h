// The JSON of a ScriptTransactionRequest of the TypeScript SDK.
#pragma once

#include "common/json.h"
#include "common/tx/tx.h"

bool tx_is_request(const struct json *json);
struct tx *tx_from_request(const struct json *json, GError **error);

// The transaction that a node has assembled from the draft, by the fields that the SDK asks for.
struct tx *tx_from_assembly(const struct tx *draft, const struct json *told, GError **error);
