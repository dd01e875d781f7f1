// The SDK numbers kinds as the canonical encoding does, and leaves out what is zero or empty. What
// the block producer fills in is not read.
#include "common/tx/tx_request.h"

#include "common/text.h"
#include "common/tx/fields.h"
#include "common/tx/tx_json.h"

enum { UTXO_ID_SIZE = sizeof(struct b256) + 2 };

#define INPUT(member, type, name) FIELD(tx_input, member, type, name)
#define OUTPUT(member, type, name) FIELD(tx_output, member, type, name)

static const struct field input_fields[] = {
    INPUT(owner, B256, "owner"),
    INPUT(owner, B256, "recipient"),
    INPUT(amount, U64, "amount"),
    INPUT(asset_id, B256, "assetId"),
    INPUT(contract_id, B256, "contractId"),
    INPUT(sender, B256, "sender"),
    INPUT(nonce, B256, "nonce"),
    INPUT(data, BYTES, "data"),
    INPUT(witness_index, U16, "witnessIndex"),
    INPUT(witness_index, U16, "coinWitnessIndex"),
    INPUT(witness_index, U16, "messageWitnessIndex"),
    INPUT(predicate_gas_used, U64, "predicateGasUsed"),
    INPUT(predicate, BYTES, "predicate"),
    INPUT(predicate_data, BYTES, "predicateData"),
    {0},
};

static const struct field output_fields[] = {
    OUTPUT(to, B256, "to"),
    OUTPUT(amount, U64, "amount"),
    OUTPUT(asset_id, B256, "assetId"),
    OUTPUT(input_index, U16, "inputIndex"),
    OUTPUT(contract_id, B256, "contract"),
    OUTPUT(state_root, B256, "stateRoot"),
    {0},
};

static const struct field body_fields[] = {
    FIELD(tx, script_gas_limit, U64, "gasLimit"),
    FIELD(tx, script, BYTES, "script"),
    FIELD(tx, script_data, BYTES, "scriptData"),
    FIELD(tx, policies[POLICY_TIP], U64, "tip"),
    FIELD(tx, policies[POLICY_WITNESS_LIMIT], U64, "witnessLimit"),
    FIELD(tx, policies[POLICY_MATURITY], U32, "maturity"),
    FIELD(tx, policies[POLICY_MAX_FEE], U64, "maxFee"),
    FIELD(tx, policies[POLICY_EXPIRATION], U32, "expiration"),
    FIELD(tx, policies[POLICY_OWNER], U16, "ownerInputIndex"),
    {0},
};

// Large numbers are in strings.
static bool read_fields(void *owner, const struct field *fields, const struct json *object,
                        GError **error)
{
    for (const struct field *field = fields; field->name; field++) {
        const struct json *value = json_get(object, field->name);
        bool is_number = field->type != FIELD_B256 && field->type != FIELD_BYTES;
        if (json_is_absent(value))
            continue;
        if (is_number && json_string(value)) {
            if (!text_parse_u64(value->text, (uint64_t *)((char *)owner + field->offset)))
                return error_fail(error, "\"%s\" is not a number", field->name);
        } else if (!fields_read_json(owner, (struct field[]){*field, {0}}, 0, object, error)) {
            return false;
        }
    }
    return true;
}

// A node's reply has the names of GraphQL's types.
static const char *const input_types[] = {"InputCoin", "InputContract", "InputMessage", NULL};
static const char *const output_types[] = {"CoinOutput",     "ContractOutput",  "ChangeOutput",
                                           "VariableOutput", "ContractCreated", NULL};

static bool read_kind(const struct json *object, uint64_t last, const char *const *names,
                      unsigned *kind_ret, GError **error)
{
    const char *name = json_string(json_get(object, "__typename") ?: json_get(object, "type"));
    if (name && names && !g_ascii_isdigit(*name))
        return fields_find_name(names, name, kind_ret, error);
    uint64_t kind = 0;
    if (!json_need_u64(object, "type", &kind, error))
        return false;
    *kind_ret = (unsigned)kind;
    return kind <= last || error_fail(error, "its \"type\" is not known");
}

static bool read_utxo_id(struct tx_input *input, const struct json *object, GError **error)
{
    uint8_t id[UTXO_ID_SIZE];
    const char *text =
        json_string(json_get(object, "utxoId")) ?: json_need_string(object, "id", error);
    if (!text)
        return false;
    if (!text_parse_hex_exact(text, id, sizeof id))
        return error_fail(error, "\"id\" is not %d bytes in hexadecimal", UTXO_ID_SIZE);
    input->utxo_tx_id = b256_load(id);
    input->utxo_output_index = (unsigned)id[UTXO_ID_SIZE - 2] << 8 | id[UTXO_ID_SIZE - 1];
    return true;
}

static bool read_input(struct tx *tx, const struct json *object, GError **error)
{
    unsigned kind;
    if (!read_kind(object, INPUT_MESSAGE, input_types, &kind, error))
        return false;
    g_array_append_val(tx->inputs, ((struct tx_input){.kind = kind}));
    struct tx_input *input = tx_input(tx, tx->inputs->len - 1);
    if (!read_fields(input, input_fields, object, error))
        return false;
    if (tx_bytes_size(input->predicate) > 0)
        input->witness_index = 0;
    return kind != INPUT_COIN || read_utxo_id(input, object, error);
}

static bool read_output(struct tx *tx, const struct json *object, GError **error)
{
    unsigned kind;
    if (!read_kind(object, OUTPUT_VARIABLE, output_types, &kind, error))
        return false;
    g_array_append_val(tx->outputs, ((struct tx_output){.kind = kind}));
    return read_fields(tx_output(tx, tx->outputs->len - 1), output_fields, object, error);
}

static bool read_witness(struct tx *tx, const struct json *text, GError **error)
{
    GByteArray *data = json_string(text) ? text_parse_hex(text->text, text->length) : NULL;
    if (!data)
        return error_fail(error, "it is not hexadecimal");
    g_ptr_array_add(tx->witnesses, g_byte_array_free_to_bytes(data));
    return true;
}

static void set_policy_bits(struct tx *tx, const struct json *json)
{
    for (enum tx_policy policy = 0; policy < POLICY_COUNT; policy++)
        tx->policy_bits |= (uint64_t)(tx->policies[policy] != 0) << policy;
    // These count even when they are 0.
    tx->policy_bits |= 1U << POLICY_MAX_FEE;
    if (!json_is_absent(json_get(json, "witnessLimit")))
        tx->policy_bits |= 1U << POLICY_WITNESS_LIMIT;
    if (!json_is_absent(json_get(json, "ownerInputIndex")))
        tx->policy_bits |= 1U << POLICY_OWNER;
}

bool tx_is_request(const struct json *json)
{
    return json_get(json, "type") && json_get(json, "inputs");
}

struct tx *tx_from_request(const struct json *json, GError **error)
{
    unsigned kind;
    if (!read_kind(json, TX_BLOB, NULL, &kind, error))
        return NULL;
    if (kind != TX_SCRIPT)
        return error_null(error, "it is an SDK's request for a transaction that runs no script");
    if (!json_get(json, "gasLimit") && json_get(json, "scriptGasLimit"))
        return error_null(error, "it is the result of toTransaction(): write out "
                                 "JSON.stringify(request) or request.toTransactionBytes()");
    g_autoptr(tx) tx = tx_create(TX_SCRIPT);
    if (!json_need_string(json, "script", error) || !read_fields(tx, body_fields, json, error) ||
        !tx_read_list(tx, json, "inputs", read_input, error) ||
        !tx_read_list(tx, json, "outputs", read_output, error) ||
        !tx_read_list(tx, json, "witnesses", read_witness, error))
        return NULL;
    set_policy_bits(tx, json);
    return g_steal_pointer(&tx);
}

static bool read_policies(struct tx *tx, const struct json *told, GError **error)
{
    static const char *const names[] = {[POLICY_TIP] = "tip",
                                        [POLICY_WITNESS_LIMIT] = "witnessLimit",
                                        [POLICY_MATURITY] = "maturity",
                                        [POLICY_MAX_FEE] = "maxFee"};
    for (size_t policy = 0; policy < G_N_ELEMENTS(names); policy++)
        tx->policy_bits |= (uint64_t)!json_is_absent(json_get(told, names[policy])) << policy;
    return read_fields(tx, body_fields, told, error);
}

struct tx *tx_from_assembly(const struct tx *draft, const struct json *told, GError **error)
{
    static const struct field gas[] = {FIELD(tx, script_gas_limit, U64, "scriptGasLimit"), {0}};
    g_autoptr(tx) tx = tx_copy(draft);
    g_array_set_size(tx->inputs, 0);
    g_array_set_size(tx->outputs, 0);
    g_ptr_array_set_size(tx->witnesses, 0);
    bool ok = read_fields(tx, gas, told, error) &&
              read_policies(tx, json_get(told, "policies"), error) &&
              tx_read_list(tx, told, "inputs", read_input, error) &&
              tx_read_list(tx, told, "outputs", read_output, error) &&
              tx_read_list(tx, told, "witnesses", read_witness, error);
    return ok ? g_steal_pointer(&tx) : NULL;
}
