// The part of `fueldbg verify` that holds an object's table of variables against its DWARF.
#pragma once

#include "host/model/variables.h"

// `stored` may also have variables of scopes with no instruction, for which DWARF has no entry.
bool verify_variables(const struct model *model, const struct variable_table *stored,
                      const struct variable_table *dwarf, GError **error);
