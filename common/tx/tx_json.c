#include "common/tx/tx_json.h"

#include "common/tx/tx_fields.h"

static const char *const kind_names[] = {"Script", "Create", "Mint", "Upgrade",
                                         "Upload", "Blob",   NULL};
static const char *const output_names[] = {"Coin",     "Contract",        "Change",
                                           "Variable", "ContractCreated", NULL};
static const char *const policy_names[] = {"Tip",        "WitnessLimit", "Maturity", "MaxFee",
                                           "Expiration", "Owner",        NULL};

// While only these first policies are set, the JSON has a value for each, set or not.
enum { FIRST_POLICIES = POLICY_MAX_FEE + 1 };

static const struct input_form {
    const char *name;
    enum tx_input_kind kind;
    enum input_variant variant;
} input_forms[] = {
    {"CoinSigned", INPUT_COIN, SIGNED_PLAIN},
    {"CoinPredicate", INPUT_COIN, PREDICATE_PLAIN},
    {"Contract", INPUT_CONTRACT, SIGNED_PLAIN},
    {"MessageCoinSigned", INPUT_MESSAGE, SIGNED_PLAIN},
    {"MessageCoinPredicate", INPUT_MESSAGE, PREDICATE_PLAIN},
    {"MessageDataSigned", INPUT_MESSAGE, SIGNED_WITH_DATA},
    {"MessageDataPredicate", INPUT_MESSAGE, PREDICATE_WITH_DATA},
};

static enum input_variant variant_of(const struct tx_input *input)
{
    bool has_data = input->kind == INPUT_MESSAGE && tx_bytes_size(input->data) > 0;
    if (input->kind != INPUT_CONTRACT && tx_bytes_size(input->predicate) > 0)
        return has_data ? PREDICATE_WITH_DATA : PREDICATE_PLAIN;
    return has_data ? SIGNED_WITH_DATA : SIGNED_PLAIN;
}

static bool has_policy_value(const struct tx *tx, enum tx_policy policy)
{
    return tx->policy_bits >> FIRST_POLICIES ? tx_has_policy(tx, policy)
                                             : (int)policy < FIRST_POLICIES;
}

static bool read_input(struct tx *tx, const struct json *json, GError **error)
{
    const struct json *fields = fields_untag(json, error);
    for (size_t i = 0; fields && i < G_N_ELEMENTS(input_forms); i++) {
        const struct input_form *form = &input_forms[i];
        if (strcmp(fields->key, form->name) != 0)
            continue;
        g_array_append_val(tx->inputs, ((struct tx_input){.kind = form->kind}));
        struct tx_input *input = tx_input(tx, tx->inputs->len - 1);
        if (!fields_read_json(input, tx_input_fields[form->kind], form->variant, fields, error))
            return false;
        return variant_of(input) == form->variant ||
               error_fail(error, "the predicate or the data of a %s is empty", form->name);
    }
    return fields && error_fail(error, "unknown kind \"%s\"", fields->key);
}

static bool read_output(struct tx *tx, const struct json *json, GError **error)
{
    unsigned kind;
    const struct json *fields = fields_untag(json, error);
    if (!fields || !fields_find_name(output_names, fields->key, &kind, error))
        return false;
    g_array_append_val(tx->outputs, ((struct tx_output){.kind = kind}));
    return fields_read_json(tx_output(tx, tx->outputs->len - 1), tx_output_fields[kind], 0, fields,
                            error);
}

static bool read_witness(struct tx *tx, const struct json *json, GError **error)
{
    GBytes *data = fields_read_bytes(json, "data", error);
    if (data)
        g_ptr_array_add(tx->witnesses, data);
    return data != NULL;
}

static bool read_storage_slot(struct tx *tx, const struct json *json, GError **error)
{
    struct tx_storage_slot slot;
    if (!fields_read_json(&slot, tx_storage_slot_fields, 0, json, error))
        return false;
    g_array_append_val(tx->storage_slots, slot);
    return true;
}

bool tx_read_list(struct tx *tx, const struct json *object, const char *key,
                  bool (*read)(struct tx *, const struct json *, GError **), GError **error)
{
    const struct json *list = json_need(object, key, JSON_ARRAY, error);
    if (json_count(list) > UINT16_MAX)
        return error_fail(error, "\"%s\" has more than %d items", key, UINT16_MAX);
    for (size_t i = 0; i < json_count(list); i++) {
        if (!read(tx, json_at(list, i), error))
            return error_prefix(error, "%s[%zu]: ", key, i);
    }
    return list != NULL;
}

static bool read_policies(struct tx *tx, const struct json *policies, GError **error)
{
    const char *bits = json_need_string(policies, "bits", error);
    if (!bits)
        return false;
    g_auto(GStrv) names = g_strsplit(bits, "|", -1);
    for (char **name = names; *name; name++) {
        unsigned policy;
        if (!fields_find_name(policy_names, g_strstrip(*name), &policy, error))
            return false;
        tx->policy_bits |= 1U << policy;
    }
    const struct json *values = json_get(policies, "values");
    size_t used = 0;
    bool fits = true;
    for (enum tx_policy policy = 0; policy < POLICY_COUNT; policy++) {
        if (has_policy_value(tx, policy))
            fits &= json_u64(json_at(values, used++), &tx->policies[policy]);
        fits &= tx_has_policy(tx, policy) || tx->policies[policy] == 0;
    }
    return (fits && used == json_count(values)) ||
           error_fail(error, "\"values\" does not fit \"bits\"");
}

static bool read_body(struct tx *tx, const struct json *body, GError **error)
{
    if (!body || !fields_read_json(tx, tx_body_fields[tx->kind], 0, body, error))
        return false;
    if (tx->kind == TX_CREATE)
        return tx_read_list(tx, body, "storage_slots", read_storage_slot, error);
    if (tx->kind == TX_BLOB)
        return true;
    tx->script = fields_read_bytes(body, "script", error);
    tx->script_data = tx->script ? fields_read_bytes(body, "script_data", error) : NULL;
    return tx->script_data != NULL;
}

static bool read_fields(struct tx *tx, const struct json *fields, GError **error)
{
    if (!read_body(tx, json_need(fields, "body", JSON_OBJECT, error), error))
        return false;
    if (!read_policies(tx, json_get(fields, "policies"), error))
        return error_prefix(error, "policies: ");
    return tx_read_list(tx, fields, "inputs", read_input, error) &&
           tx_read_list(tx, fields, "outputs", read_output, error) &&
           tx_read_list(tx, fields, "witnesses", read_witness, error);
}

struct tx *tx_from_json(const struct json *json, GError **error)
{
    unsigned kind;
    const struct json *fields = fields_untag(json, error);
    if (!fields || !fields_find_name(kind_names, fields->key, &kind, error)) {
        g_prefix_error(error, "not a transaction: ");
        return NULL;
    }
    g_autoptr(tx) tx = tx_create(kind);
    if (tx_body_fields[kind] && !read_fields(tx, fields, error))
        return NULL;
    return g_steal_pointer(&tx);
}

void tx_write_outputs_json(struct json_writer *writer, const char *key, const struct tx *tx)
{
    json_begin_array(writer, key);
    for (size_t i = 0; i < tx->outputs->len; i++) {
        const struct tx_output *output = tx_output(tx, i);
        json_begin_object(writer, NULL);
        json_begin_object(writer, output_names[output->kind]);
        fields_write_json(output, tx_output_fields[output->kind], writer);
        json_end_object(writer);
        json_end_object(writer);
    }
    json_end_array(writer);
}
