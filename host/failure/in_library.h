// Puts a failure inside the standard library in the user's terms, by the table of its faults.
#pragma once

#include "host/failure/invocation.h"
#include "host/failure/library_faults.h"

// The frame of the function that raises the revert: `assert`, say, and not the `revert` under it.
// Its caller is the next frame. RAISER_NONE if the top frame raises it by itself.
enum library_raiser find_raiser(const struct stack *stack, const struct frame **frame_ret);

// The table's row for a frame that fails in that way, with the frame's invocation. Or NULL.
const struct library_fault *find_fault(struct inquiry *inquiry, const struct frame *frame,
                                       enum fault_kind kind, struct invocation *ret);

// Appends a colon and the row's words, with the values of the invocation.
void say_fault(const struct library_fault *fault, const struct invocation *invocation);

// The same for the outermost library frame from `first` on that has a row, which is the nearest to
// what the user wrote. With `names_it`, the function's name comes first. False if none has.
bool explain_in_library(struct inquiry *inquiry, const struct frame *first, enum fault_kind kind,
                        bool names_it);

// Says so if a contract fails while it decodes a method's arguments, where no frame is the user's.
void detail_decoding(struct inquiry *inquiry);
