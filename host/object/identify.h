// Finds the model and the ABI of code that runs. What the user gave comes first.
#pragma once

#include "common/tx/b256.h"
#include "host/abi/abi.h"
#include "host/model/model.h"

// An ABI that the user gave for the code of this id. The script's id is zeros.
struct given_abi {
    struct b256 id;
    const struct abi *abi;
    const char *text; // the JSON that it was read from
};

// Both yield NULL with no error if there is none. What they load lives in the arena.

// One of `models`, or else one from the `store`, which then joins them. `store` may be NULL.
const struct model *identify_model(GPtrArray *models, const char *store, GBytes *code,
                                   struct arena *arena, GError **error);

// The first that was given for the id, or else that of `model`, which may be NULL.
const struct abi *identify_abi(const struct given_abi *given, size_t given_count,
                               const struct b256 *id, const struct model *model,
                               struct arena *arena, GError **error);
