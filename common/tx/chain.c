#include "common/tx/chain.h"

#include "common/tx/fields.h"

enum { MEBIBYTE = 1 << 20 };

static const struct chain_config forc_test_chain = {.max_inputs = 255,
                                                    .max_outputs = 255,
                                                    .max_witnesses = 255,
                                                    .max_gas_per_tx = 100000000,
                                                    .max_size = UINT64_MAX,
                                                    .max_predicate_length = MEBIBYTE,
                                                    .max_predicate_data_length = MEBIBYTE,
                                                    .max_message_data_length = MEBIBYTE,
                                                    .max_gas_per_predicate = 100000000,
                                                    .max_script_length = UINT64_MAX,
                                                    .max_script_data_length = UINT64_MAX,
                                                    .max_storage_slot_length = MEBIBYTE,
                                                    .contract_max_size = UINT64_MAX,
                                                    .gas_price_factor = 1000000000,
                                                    .gas_per_byte = 4};

static const struct {
    const char *name;
    struct gas_cost in_tests[TEST_PRICES_COUNT];
} gas_items[GAS_ITEM_COUNT] = {
// clang-format off
#define FLAT(gas) {.base = (gas)}
#define LIGHT(gas, rate) {.base = (gas), .units_per_gas = (rate)}
#define HEAVY(gas, rate) {.base = (gas), .per_unit = (rate)}
#define NONE {.undefined = true}
#define X(constant, name, ...) [GAS_##constant] = {(name), {__VA_ARGS__}},
    GAS_ITEMS(X)
#undef X
    // clang-format on
};

#define LIMIT(member, type) FIELD(chain_config, member, type, #member)

static const struct parameter_group {
    const char *name;
    struct field fields[6];
} sections[] = {
    {"tx_params",
     {LIMIT(max_inputs, U16), LIMIT(max_outputs, U16), LIMIT(max_witnesses, U32),
      LIMIT(max_gas_per_tx, U64), LIMIT(max_size, U64)}},
    {"predicate_params",
     {LIMIT(max_predicate_length, U64), LIMIT(max_predicate_data_length, U64),
      LIMIT(max_message_data_length, U64), LIMIT(max_gas_per_predicate, U64)}},
    {"script_params", {LIMIT(max_script_length, U64), LIMIT(max_script_data_length, U64)}},
    {"contract_params", {LIMIT(contract_max_size, U64)}},
    {"fee_params", {LIMIT(gas_price_factor, U64), LIMIT(gas_per_byte, U64)}},
};

static const struct field identity[] = {LIMIT(chain_id, U64), LIMIT(base_asset_id, B256), {0}};

const char *gas_item_name(enum gas_item item)
{
    return gas_items[item].name;
}

bool gas_item_is_sized(enum gas_item item)
{
    for (size_t i = 0; i < TEST_PRICES_COUNT; i++) {
        if (gas_items[item].in_tests[i].units_per_gas || gas_items[item].in_tests[i].per_unit)
            return true;
    }
    return false;
}

bool gas_item_is_priced(enum gas_item item, unsigned version)
{
    switch (item) {
    case GAS_CFE:
        return version >= 3;
    case GAS_BSIZ:
    case GAS_BLDD:
        return version >= 4;
    case GAS_ECOP:
    case GAS_EPAR:
        return version >= 5;
    case GAS_NIOP:
        return version >= 6;
    case GAS_SRW:
    case GAS_SWW:
    case GAS_SCWQ:
    case GAS_SRWQ:
    case GAS_SWWQ:
        return version < 7;
    case GAS_STORAGE_READ_COLD:
    case GAS_STORAGE_READ_HOT:
    case GAS_STORAGE_WRITE:
    case GAS_STORAGE_CLEAR:
        return version >= 7;
    default:
        return true;
    }
}

void chain_config_init(struct chain_config *chain)
{
    chain_config_init_for(chain, vm_release_latest());
}

void chain_config_init_for(struct chain_config *chain, const struct vm_release *release)
{
    *chain = forc_test_chain;
    chain->release = release;
    chain->gas_version = release->gas_version;
    for (enum gas_item item = GAS_FREE + 1; item < GAS_ITEM_COUNT; item++) {
        chain->gas[item] = gas_items[item].in_tests[release->test_prices];
        chain->gas[item].undefined = !gas_item_is_priced(item, release->gas_version);
    }
}

bool chain_config_set_release(struct chain_config *chain, const struct vm_release *release,
                              GError **error)
{
    if (chain->gas_version > release->gas_version)
        return error_fail(error, "fuel-vm %s reads gas tables up to V%u, and the chain's is V%u",
                          release->name, release->gas_version, chain->gas_version);
    chain->release = release;
    return true;
}

void chain_config_suit_compiler(struct chain_config *chain, const struct vm_release *compiled_for)
{
    chain->release = vm_release_to_run(compiled_for, chain->gas_version);
}

// Each section is tagged with its version.
static const struct json *find_section(const struct json *parameters, const char *name,
                                       GError **error)
{
    const struct json *tagged = json_need(parameters, name, JSON_OBJECT, error);
    return tagged ? fields_untag(tagged, error) : NULL;
}

static bool read_gas_cost(const struct json *json, struct gas_cost *cost, GError **error)
{
    if (!json)
        return error_fail(error, "it is missing");
    if (json_u64(json, &cost->base))
        return true;
    const struct json *fields = fields_untag(json, error);
    if (!fields || !json_need_u64(fields, "base", &cost->base, error))
        return false;
    if (strcmp(fields->key, "HeavyOperation") == 0)
        return json_need_u64(fields, "gas_per_unit", &cost->per_unit, error);
    if (!json_need_u64(fields, "units_per_gas", &cost->units_per_gas, error))
        return false;
    return cost->units_per_gas > 0 || error_fail(error, "\"units_per_gas\" is 0");
}

static bool read_gas_costs(struct chain_config *chain, const struct json *table, GError **error)
{
    guint64 version;
    unsigned latest = vm_release_latest()->gas_version;
    if (table->key[0] != 'V' ||
        !g_ascii_string_to_unsigned(table->key + 1, 10, 1, latest, &version, NULL))
        return error_fail(error,
                          "the gas table has the version \"%s\", and V%u is the latest known",
                          table->key, latest);
    chain->gas_version = (unsigned)version;
    chain->release = vm_release_of_gas_table(chain->gas_version);
    for (enum gas_item item = GAS_FREE + 1; item < GAS_ITEM_COUNT; item++) {
        chain->gas[item] =
            (struct gas_cost){.undefined = !gas_item_is_priced(item, chain->gas_version)};
        if (!chain->gas[item].undefined &&
            !read_gas_cost(json_get(table, gas_items[item].name), &chain->gas[item], error))
            return error_prefix(error, "the gas cost \"%s\": ", gas_items[item].name);
    }
    if (chain->gas[GAS_CFE].undefined)
        chain->gas[GAS_CFE] = chain->gas[GAS_CFEI];
    return true;
}

static bool read_config(struct chain_config *ret, const struct json *json, GError **error)
{
    const struct json *inner = json_get(json, "consensus_parameters");
    const struct json *parameters = fields_untag(inner ? inner : json, error);
    if (!parameters)
        return error_prefix(error, "not consensus parameters: ");
    struct chain_config chain = forc_test_chain;
    chain.max_storage_slot_length = sizeof(struct b256); // unless the parameters allow others
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        const struct json *section = find_section(parameters, sections[i].name, error);
        if (!section || !fields_read_json(&chain, sections[i].fields, 0, section, error))
            return false;
        (void)json_u64(json_get(section, "max_storage_slot_length"),
                       &chain.max_storage_slot_length);
    }
    if (chain.gas_price_factor == 0)
        return error_fail(error, "\"gas_price_factor\" is 0");
    const struct json *table = find_section(parameters, "gas_costs", error);
    if (!table || !read_gas_costs(&chain, table, error) ||
        !fields_read_json(&chain, identity, 0, parameters, error))
        return false;
    *ret = chain;
    return true;
}

bool chain_config_parse(struct chain_config *chain, const char *json, size_t size, GError **error)
{
    g_autoptr(arena) arena = arena_create();
    const struct json *root = json_parse(arena, json, size, error);
    return root && read_config(chain, root, error);
}

bool chain_config_load(struct chain_config *chain, const char *path, GError **error)
{
    g_autoptr(arena) arena = arena_create();
    const struct json *root = json_read_file(arena, path, error);
    return root && (read_config(chain, root, error) || error_prefix(error, "%s: ", path));
}
