// What code is called when no object names it.
#pragma once

#include "common/arena.h"
#include "common/tx/b256.h"
#include "fueldbg/protocol.h"

// `script`, `contract 0x12ab34cd`
const char *code_name_without_model(struct arena *arena, enum fueldbg_code_kind kind,
                                    const struct b256 *id);
