// The compiler's period and the frame rules as the section .fueldbg.conventions, and back.
// See docs/object-format.md.
#pragma once

#include "host/lookup/index.h"
#include "host/model/model.h"

#define CONVENTIONS_SECTION ".fueldbg.conventions"

GBytes *conventions_section_encode(const struct model *model);

// Sets the conventions and the frame rules of a model that has its bytecode. An object that lacks
// the section gets the last period that its bytecode fits.
bool conventions_section_read(struct index_bytes file, struct model *model, GError **error);
