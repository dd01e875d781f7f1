// The id at which a contract is deployed.
#pragma once

#include "common/tx/tx.h"

// `slots` is its initial storage, as struct tx_storage_slot in any order.
struct b256 contract_id_of(GBytes *code, const GArray *slots, const struct b256 *salt);

// The part of it that stands for the first storage.
struct b256 state_root_of(const GArray *slots);
