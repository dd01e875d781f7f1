#include "common/tx/tx_fields.h"

#define INPUT(member, type, ...) FIELD(tx_input, member, type, __VA_ARGS__)
#define OUTPUT(member, type) FIELD(tx_output, member, type, #member)

enum {
    SIGNED = SIGNED_PLAIN | SIGNED_WITH_DATA,
    PREDICATE = PREDICATE_PLAIN | PREDICATE_WITH_DATA,
    WITH_DATA = SIGNED_WITH_DATA | PREDICATE_WITH_DATA,
};

static const struct field coin_input[] = {
    INPUT(utxo_tx_id, B256, "tx_id", .group = "utxo_id"),
    INPUT(utxo_output_index, U16, "output_index", .group = "utxo_id"),
    INPUT(owner, B256, "owner"),
    INPUT(amount, U64, "amount"),
    INPUT(asset_id, B256, "asset_id"),
    INPUT(pointer_block_height, U32, "block_height", .group = "tx_pointer"),
    INPUT(pointer_tx_index, U16, "tx_index", .group = "tx_pointer"),
    INPUT(witness_index, U16, "witness_index", .variants = SIGNED),
    INPUT(predicate_gas_used, U64, "predicate_gas_used", .variants = PREDICATE),
    INPUT(predicate, BYTES, "predicate", .variants = PREDICATE),
    INPUT(predicate_data, BYTES, "predicate_data", .variants = PREDICATE),
    {0},
};

static const struct field contract_input[] = {
    INPUT(utxo_tx_id, B256, "tx_id", .group = "utxo_id"),
    INPUT(utxo_output_index, U16, "output_index", .group = "utxo_id"),
    INPUT(balance_root, B256, "balance_root"),
    INPUT(state_root, B256, "state_root"),
    INPUT(pointer_block_height, U32, "block_height", .group = "tx_pointer"),
    INPUT(pointer_tx_index, U16, "tx_index", .group = "tx_pointer"),
    INPUT(contract_id, B256, "contract_id"),
    {0},
};

static const struct field message_input[] = {
    INPUT(sender, B256, "sender"),
    INPUT(owner, B256, "recipient"),
    INPUT(amount, U64, "amount"),
    INPUT(nonce, B256, "nonce"),
    INPUT(witness_index, U16, "witness_index", .variants = SIGNED),
    INPUT(predicate_gas_used, U64, "predicate_gas_used", .variants = PREDICATE),
    INPUT(data, BYTES, "data", .variants = WITH_DATA),
    INPUT(predicate, BYTES, "predicate", .variants = PREDICATE),
    INPUT(predicate_data, BYTES, "predicate_data", .variants = PREDICATE),
    {0},
};

const struct field *const tx_input_fields[] = {
    [INPUT_COIN] = coin_input,
    [INPUT_CONTRACT] = contract_input,
    [INPUT_MESSAGE] = message_input,
};

static const struct field coin_output[] = {
    OUTPUT(to, B256),
    OUTPUT(amount, U64),
    OUTPUT(asset_id, B256),
    {0},
};

static const struct field contract_output[] = {
    OUTPUT(input_index, U16),
    OUTPUT(balance_root, B256),
    OUTPUT(state_root, B256),
    {0},
};

static const struct field created_output[] = {
    OUTPUT(contract_id, B256),
    OUTPUT(state_root, B256),
    {0},
};

const struct field *const tx_output_fields[] = {
    [OUTPUT_COIN] = coin_output,
    [OUTPUT_CONTRACT] = contract_output,
    [OUTPUT_CHANGE] = coin_output,
    [OUTPUT_VARIABLE] = coin_output,
    [OUTPUT_CONTRACT_CREATED] = created_output,
};

static const struct field script_body[] = {
    FIELD(tx, script_gas_limit, U64, "script_gas_limit"),
    FIELD(tx, receipts_root, B256, "receipts_root"),
    {0},
};

static const struct field create_body[] = {
    FIELD(tx, payload_witness_index, U16, "bytecode_witness_index"),
    FIELD(tx, salt, B256, "salt"),
    {0},
};

static const struct field blob_body[] = {
    FIELD(tx, blob_id, B256, "id"),
    FIELD(tx, payload_witness_index, U16, "witness_index"),
    {0},
};

const struct field *const tx_body_fields[] = {
    [TX_SCRIPT] = script_body,
    [TX_CREATE] = create_body,
    [TX_BLOB] = blob_body,
};

const struct field tx_storage_slot_fields[] = {
    FIELD(tx_storage_slot, key, B256, "key"),
    FIELD(tx_storage_slot, value, B256, "value"),
    {0},
};
