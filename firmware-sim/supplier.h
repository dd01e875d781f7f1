// Asks the process that started fuel-sim for state that the inputs lack. docs/fuel-sim.md has the
// form of the questions and answers.
#pragma once

#include "firmware-sim/vm/vm.h"

// Takes over the descriptor. Answers go into `state` and `block`, which must outlive it.
struct vm_supplier *supplier_create(int fd, struct chain_state *state, struct block_context *block,
                                    GError **error);
void supplier_destroy(struct vm_supplier *supplier);
