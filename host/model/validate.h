// What must hold in a model. An error names the first fault, and the entity that has it.
#pragma once

#include "host/model/model.h"

enum {
    MODEL_INSTRUCTION_LIMIT = 1 << 24, // all of the VM's memory
    MODEL_DEPTH_LIMIT = 1000,          // of inlined calls
    MODEL_RANGE_LIMIT = 1 << 25,       // address ranges of all scopes together
};

// The quick part, which makes a model from an untrusted file safe to use: each index, address and
// offset is in range, each parent comes before its child, and the limits are kept.
bool model_check_references(const struct model *model, GError **error);

// After that: offsets lie on character boundaries, and lines and columns lie in their files.
bool model_check_texts(const struct model *model, GError **error);

// Both, and also: the code hash is the bytecode's, and each scope's extent is that of its
// instructions.
bool model_validate(const struct model *model, GError **error);
