#include "host/node/parameters.h"

#include "common/json_writer.h"
#include "common/tx/chain.h"
#include "host/node/graphql.h"

#define SLOT_LIMIT "max_storage_slot_length"

// Names are those of chain_config.json.
static const struct {
    const char *name;
    const char *version;
    const char *members[7];
} groups[] = {
    {"tx_params",
     "V1",
     {"max_inputs", "max_outputs", "max_witnesses", "max_gas_per_tx", "max_size",
      "max_bytecode_subsections"}},
    {"predicate_params",
     "V1",
     {"max_predicate_length", "max_predicate_data_length", "max_message_data_length",
      "max_gas_per_predicate"}},
    {"script_params", "V2", {"max_script_length", "max_script_data_length", SLOT_LIMIT}},
    {"contract_params", "V1", {"contract_max_size", "max_storage_slots"}},
    {"fee_params", "V1", {"gas_price_factor", "gas_per_byte"}},
};

static void append_graphql_name(GString *out, const char *name)
{
    static const char *const irregular[][2] = {
        {"mod", "modOp"},
        {"move", "moveOp"},
        {"ret_contract", "ret"},
        {"rvrt_contract", "rvrt"},
        {"retd_contract", "retd"},
        {"aloc", "alocDependentCost"},
        {"cfei", "cfeiDependentCost"},
        {"ed19", "ed19DependentCost"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(irregular); i++) {
        if (g_str_equal(name, irregular[i][0])) {
            g_string_append(out, irregular[i][1]);
            return;
        }
    }
    for (const char *c = name; *c; c++)
        g_string_append_c(out, *c == '_' ? g_ascii_toupper(*++c) : *c);
}

// Asks for the field under an alias, so that the reply has the file's name for it.
static void select_field(GString *out, const char *name, const char *inner)
{
    g_string_append_printf(out, " %s:", name);
    append_graphql_name(out, name);
    g_string_append(out, inner);
}

// A node has a field for each price of each table that its VM reads.
static bool has_field(const struct vm_release *release, enum gas_item item)
{
    for (unsigned version = 1; version <= release->gas_version; version++) {
        if (gas_item_is_priced(item, version))
            return true;
    }
    return false;
}

char *parameters_selection(const struct vm_release *release)
{
    GString *out = g_string_new("chainId baseAssetId");
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        select_field(out, groups[i].name, "{");
        for (const char *const *name = groups[i].members; *name; name++) {
            if (vm_release_rules(release) & RULE_SIZED_SLOTS || !g_str_equal(*name, SLOT_LIMIT))
                select_field(out, *name, "");
        }
        g_string_append_c(out, '}');
    }
    g_string_append(out, " gasCosts{");
    static const char rates[] =
        "{...on LightOperation{base unitsPerGas} ...on HeavyOperation{base gasPerUnit}}";
    for (enum gas_item item = GAS_FREE + 1; item < GAS_ITEM_COUNT; item++) {
        if (has_field(release, item))
            select_field(out, gas_item_name(item), gas_item_is_sized(item) ? rates : "");
    }
    return g_string_free(g_string_append_c(out, '}'), FALSE);
}

static bool copy_number(struct json_writer *writer, const char *name, const struct json *object,
                        const char *key, GError **error)
{
    uint64_t value = 0;
    if (!graphql_u64(object, key, &value, error))
        return false;
    json_put_u64(writer, name, value);
    return true;
}

static bool copy_sized_cost(struct json_writer *writer, const struct json *cost, GError **error)
{
    bool is_light = json_get(cost, "unitsPerGas") != NULL;
    json_begin_object(writer, cost->key);
    json_begin_object(writer, is_light ? "LightOperation" : "HeavyOperation");
    bool ok = copy_number(writer, "base", cost, "base", error) &&
              (is_light ? copy_number(writer, "units_per_gas", cost, "unitsPerGas", error)
                        : copy_number(writer, "gas_per_unit", cost, "gasPerUnit", error));
    json_end_object(writer);
    json_end_object(writer);
    return ok;
}

// A null is an item that this version of the parameters does not have.
static bool copy_group(struct json_writer *writer, const char *name, const char *version,
                       const struct json *group, GError **error)
{
    if (!group || group->type != JSON_OBJECT)
        return error_fail(error, "the node's consensus parameters lack %s", name);
    json_begin_object(writer, name);
    json_begin_object(writer, version);
    JSON_FOR_EACH (member, group) {
        if (member->type == JSON_NULL)
            continue;
        if (member->type == JSON_OBJECT
                ? !copy_sized_cost(writer, member, error)
                : !copy_number(writer, member->key, group, member->key, error))
            return false;
    }
    json_end_object(writer);
    json_end_object(writer);
    return true;
}

static bool has_all_prices(const struct json *costs, unsigned version)
{
    for (enum gas_item item = GAS_FREE + 1; item < GAS_ITEM_COUNT; item++) {
        if (gas_item_is_priced(item, version) &&
            json_is_absent(json_get(costs, gas_item_name(item))))
            return false;
    }
    return true;
}

// The node calls every table V1, so the version is told by the prices that are not null.
static unsigned gas_table_version(const struct json *costs)
{
    unsigned version = vm_release_latest()->gas_version;
    while (version > 1 && !has_all_prices(costs, version))
        version--;
    return version;
}

GBytes *parameters_to_chain_config(const struct json *parameters, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(out);
    json_begin_object(writer, NULL);
    json_begin_object(writer, "V1");
    struct b256 base_asset;
    if (!copy_number(writer, "chain_id", parameters, "chainId", error) ||
        !graphql_b256(parameters, "baseAssetId", &base_asset, error))
        return NULL;
    json_put_hex(writer, "base_asset_id", base_asset.bytes, sizeof base_asset.bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
        if (!copy_group(writer, groups[i].name, groups[i].version,
                        json_get(parameters, groups[i].name), error))
            return NULL;
    const struct json *costs = json_get(parameters, "gasCosts");
    g_autofree char *version = g_strdup_printf("V%u", gas_table_version(costs));
    if (!copy_group(writer, "gas_costs", version, costs, error))
        return NULL;
    json_end_object(writer);
    json_end_object(writer);
    return g_bytes_new(out->str, out->len);
}
