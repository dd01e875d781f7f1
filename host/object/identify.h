// Finds the model and the ABI of code that runs. What the user gave comes first.
#pragma once

#include "common/tx/b256.h"
#include "fueldbg/protocol.h"
#include "host/abi/abi.h"
#include "host/model/model.h"

// An ABI that the user gave for the code of this id. The script's id is zeros.
struct given_abi {
    struct b256 id;
    const struct abi *abi;
    const char *text;           // the JSON that it was read from
    bool yields;                // to the ABI in the code's own object
    const struct model *lender; // another build, which is taken to have the same storage; or NULL
};

// Where to turn for the objects of code that runs. host/find/finder.h makes one.
struct object_source {
    const char *store; // the folder of the store, or NULL if it is not to be searched
    // Told of all code that runs, with the model that is known for it or NULL. Returns the model to
    // use, which lives as long as the source, or NULL. It may have a note for the user.
    const struct model *(*find)(struct object_source *source, GBytes *code, enum program_kind kind,
                                const struct model *known, char **note_ret);
};

// The address at which forc test writes a jump to the test into the model's code; 0 if it does not.
uint32_t identify_test_jump(const struct model *model);

// Whether code with the model's hash has its constants too. The hash leaves them out where the
// compiler mixed them with the configurables.
bool identify_constants(const struct model *model, GBytes *code);

// The one of `models` that fits the code best, or NULL.
const struct model *identify_among(const GPtrArray *models, GBytes *code);

// One of `models`, or else one from the `source`, which then joins them. `source` may be NULL.
// The caller frees the note.
const struct model *identify_model(GPtrArray *models, struct object_source *source, GBytes *code,
                                   enum fueldbg_code_kind kind, char **note_ret);

// The model's ABI, parsed once. NULL with no error if it has none, or is NULL.
const struct abi *identify_own_abi(const struct model *model, GError **error);

// The first that was given for the id, or else the same.
const struct abi *identify_abi(const struct given_abi *given, size_t given_count,
                               const struct b256 *id, const struct model *model, GError **error);
