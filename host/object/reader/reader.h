// The jobs of fueldbg-dwarf. What they leave allocated dies with the process, so they free only
// enough to keep it small. A libdwarf call that is given NULL for its error ends the process, with
// libdwarf's message, when it fails: such a call returns DW_DLV_OK or DW_DLV_NO_ENTRY.
#pragma once

#include "host/model/model.h"
#include "host/object/reader/entry.h"

// Gives the model, which has its bytecode and its `row_count` unless the object is forc's own, the
// files and rows of the unit's line table. Fails on an address that starts no instruction.
// `with_sources` takes the files that still have their digest from the disk.
bool read_lines(Dwarf_Die unit, bool with_sources, struct model *model, GError **error);

// Then gives it its functions and scopes, in preorder. Fails on ranges that do not nest.
bool read_scopes(struct dwarf dwarf, Dwarf_Die unit, struct model *model, GError **error);

// The `scope` of each variable counts in preorder.
struct variable_table *read_variables(struct dwarf dwarf, Dwarf_Die unit, GError **error);
