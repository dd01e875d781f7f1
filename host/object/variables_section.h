// A table of variables as the section .fueldbg.variables, and back. See docs/object-format.md.
#pragma once

#include "host/lookup/index.h"
#include "host/model/variables.h"

#define VARIABLES_SECTION ".fueldbg.variables"

GBytes *variables_section_encode(const struct variable_table *table);

// The result has passed variable_table_validate.
struct variable_table *variables_section_decode(struct index_bytes section, GError **error);
