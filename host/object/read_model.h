// A model from DWARF alone, for objects with no index and to check those that have one.
#pragma once

#include "host/model/model.h"
#include "host/object/dwarf_reader.h"

struct dwarf_model_request {
    // NULL for forc's own object, which has none, and whose addresses are instruction indexes.
    const uint8_t *bytecode;
    uint32_t bytecode_size;
    uint32_t instruction_count;
    bool read_sources; // from the disk, where they still have the digest in the line table
};

// Fills an empty model, which then points to the request's bytecode. It has no tests and no ABI,
// and its positions have no offsets. Fails on an address that starts no instruction, and on ranges
// that do not nest.
bool dwarf_read_model(GBytes *object, const struct dwarf_model_request *request,
                      struct model *model, GError **error);

// Gives the model the files and rows of the unit's line table. Runs in the reader's process.
bool dwarf_read_lines(Dwarf_Die unit, const struct dwarf_model_request *request,
                      struct model *model, GError **error);
