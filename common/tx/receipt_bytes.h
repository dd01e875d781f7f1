// Receipts as bytes: the canonical encoding, followed by what that leaves out. This is the data, or
// for a panic the reason as one byte and then the contract id if there is one.
#pragma once

#include "common/error.h"
#include "common/tx/receipt.h"

// Appends to `out`, and returns how many of the new bytes are the canonical ones.
size_t receipt_encode(const struct receipt *receipt, GByteArray *out);

// Release the result with receipt_clear().
bool receipt_decode(const uint8_t *bytes, size_t size, struct receipt *ret, GError **error);
