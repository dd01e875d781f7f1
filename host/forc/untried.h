// Conversion for a release of forc that is newer than all that we know.
#pragma once

#include "host/forc/convert.h"

// As forc_convert, but a listing that does not fit gives a plain line table and no error.
struct model *forc_convert_untried(const struct forc_outputs *outputs, GError **error);
