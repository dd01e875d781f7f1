// The script with which fueldbg makes one contract call. Private to host/launch.
#pragma once

#include "host/launch/stage.h"

// A complete draft, as an SDK would make it. `arguments` are encoded.
struct draft call_script_draft(struct stage *stage, const struct b256 *sender,
                               const struct b256 *contract, const char *method, GBytes *arguments,
                               uint64_t coins, const struct b256 *asset);

// It says that the script is generated code, which steps pass over and backtraces leave out.
struct model *call_script_model(GError **error);
