// The fields of a transaction's parts, for its JSON and its canonical bytes.
#pragma once

#include "common/tx/fields.h"
#include "common/tx/tx.h"

// The variants of coins and messages that JSON tells apart.
enum input_variant {
    SIGNED_PLAIN = 1,
    SIGNED_WITH_DATA = 2,
    PREDICATE_PLAIN = 4,
    PREDICATE_WITH_DATA = 8,
};

// By enum tx_input_kind and enum tx_output_kind.
extern const struct field *const tx_input_fields[INPUT_MESSAGE + 1];
extern const struct field *const tx_output_fields[OUTPUT_CONTRACT_CREATED + 1];

// The fixed fields of the body, by enum tx_kind. NULL for the kinds that are only recognised.
extern const struct field *const tx_body_fields[TX_BLOB + 1];

extern const struct field tx_storage_slot_fields[];
