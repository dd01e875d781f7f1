// A chain's consensus parameters: its limits and its gas table, and the VM that applies them.
#pragma once

#include "common/tx/b256.h"
#include "common/tx/release.h"

// At most one of the two rates is not 0.
struct gas_cost {
    uint64_t base;
    uint64_t units_per_gas;
    uint64_t per_unit;
    bool undefined; // the chain's gas table has no such item
};

// These take the items after GAS_FREE. The name is that of chain_config.json.
const char *gas_item_name(enum gas_item item);
bool gas_item_is_sized(enum gas_item item);
bool gas_item_is_priced(enum gas_item item, unsigned table_version);

struct chain_config {
    uint64_t chain_id;
    struct b256 base_asset_id;
    uint64_t max_inputs, max_outputs, max_witnesses, max_gas_per_tx, max_size;
    uint64_t max_predicate_length, max_predicate_data_length, max_message_data_length;
    uint64_t max_gas_per_predicate;
    uint64_t max_script_length, max_script_data_length, max_storage_slot_length;
    uint64_t contract_max_size;
    uint64_t gas_price_factor, gas_per_byte;
    struct gas_cost gas[GAS_ITEM_COUNT];
    unsigned gas_version;
    const struct vm_release *release;
};

// The parameters of the latest forc test, or of the one that ran on that release.
void chain_config_init(struct chain_config *chain);
void chain_config_init_for(struct chain_config *chain, const struct vm_release *release);

// Reads fuel-core's chain_config.json, or its consensus_parameters member alone, of any version.
// The release is that of the gas table.
bool chain_config_parse(struct chain_config *chain, const char *json, size_t size, GError **error);
bool chain_config_load(struct chain_config *chain, const char *path, GError **error);

// Fails if the gas table is too new for the release.
bool chain_config_set_release(struct chain_config *chain, const struct vm_release *release,
                              GError **error);

// Chooses the release that runs, under this gas table, what was compiled for `compiled_for`.
void chain_config_suit_compiler(struct chain_config *chain, const struct vm_release *compiled_for);

// These stop at the largest number: as gas nobody can pay it, and as an address nobody has it.
static inline uint64_t saturating_add(uint64_t a, uint64_t b)
{
    uint64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? UINT64_MAX : sum;
}

static inline uint64_t saturating_multiply(uint64_t a, uint64_t b)
{
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

// The part of the price that follows the size.
static inline uint64_t gas_for_units(const struct gas_cost *cost, uint64_t units)
{
    if (units < cost->units_per_gas)
        return 0;
    return cost->units_per_gas ? units / cost->units_per_gas
                               : saturating_multiply(units, cost->per_unit);
}

static inline uint64_t gas_total(const struct gas_cost *cost, uint64_t units)
{
    return saturating_add(cost->base, gas_for_units(cost, units));
}
