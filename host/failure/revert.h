// Explains a revert by its code, and by the function that raises it.
#pragma once

#include "host/failure/inquiry.h"

void explain_revert(struct inquiry *inquiry, uint64_t code);
