// Recovers the types and variables that forc does not record. docs/values.md tells the method.
#pragma once

#include "host/forc/variables/declarations.h"

// Sets model->variables, after join_fill_model. What cannot be recovered is optimized out.
void forc_variables_recover(struct join *join, struct declarations *declarations,
                            struct model *model);
