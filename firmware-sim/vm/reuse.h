// Where a VM's memory and translations come from, and where they go. `reuse` may be NULL.
#pragma once

#include "firmware-sim/vm/code.h"

// A VM that is all zeros, but for the stale part of its memory.
struct vm *reuse_take_memory(struct vm_reuse *reuse, GError **error);
void reuse_keep_memory(struct vm_reuse *reuse, struct vm *vm);

// These hand on the room of the array, and none of its receipts.
void reuse_take_receipts(struct vm_reuse *reuse, struct vm_history *history);
void reuse_keep_receipts(struct vm_reuse *reuse, struct vm_history *history);

// These move the code's `ops` and `kinds`. The first does nothing if none were kept.
void reuse_take_translation(struct vm_reuse *reuse, struct translated_code *code);
// `reuse` is not NULL here, and the code is translated and has no traps.
void reuse_keep_translation(struct vm_reuse *reuse, struct translated_code *code);
