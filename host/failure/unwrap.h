// Explains a failed `unwrap` or `expect` by the call that gave it its None or Err.
#pragma once

#include "host/failure/in_library.h"

// `frame` is that of the raiser, which must be one of those four.
void explain_unwrap(struct inquiry *inquiry, const struct frame *frame, enum library_raiser raiser);
