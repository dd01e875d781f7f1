// Instructions as text, with where their jumps lead.
#pragma once

#include "host/model/model.h"

// Appends "jnzf $r16 $zero 3 -> 0x0a20", or for a call "jal $r62 $pc 90 -> net_price".
// The address must be that of a row.
void model_append_instruction(GString *out, const struct model *model, uint32_t address);

// The same for a row, which tells whose call it is where functions share the code.
void model_append_row(GString *out, const struct model *model, const struct model_row *row);
