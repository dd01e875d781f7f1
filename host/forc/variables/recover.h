// Recovers the types and variables that forc does not record. docs/values.md tells the method.
#pragma once

#include "host/forc/join/join.h"

// Sets model->variables, after join_fill_model. What cannot be recovered is optimized out.
void forc_variables_recover(const struct join *join, struct model *model);
