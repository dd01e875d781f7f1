// Up to forc 0.62 a chain is plain spans. Later releases follow each that is a call with the span
// of the callee's name, and the join relies on those.
#pragma once

#include "host/forc/join/join.h"

// Finds the calls of such chains in the sources, and adds their names. The files must be loaded.
void callee_spans_add(const struct join *join, struct ir_module *module);
