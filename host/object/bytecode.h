// The bytecode in a debug object.
#pragma once

#include "host/lookup/index.h"
#include "host/model/model.h"

#define BYTECODE_CODE_SECTION ".text"
#define BYTECODE_DATA_SECTION ".rodata"

// Points the model at it, and sets `row_count`. forc's own object has none, which is no error.
bool bytecode_find(struct index_bytes file, struct model *model, GError **error);
