// The instructions at which the statements of a frame start.
#pragma once

#include "host/engine/detour.h"
#include "host/engine/written.h"

struct mark {
    uint32_t offset;
    const struct sway_statement *statement; // NULL if the text is not to be had
};

// An array of struct mark, by address. It is empty for a frame with no function.
GArray *marks_of_frame(const struct frame *frame);

// The ranges of those that lead into the statement which the frame is in. May be empty.
GArray *marks_of_present_statement(const struct frame *frame);

// Whether one of those instructions of the frame comes next.
bool marks_are_next(const struct session *session, const struct frame *frame, const GArray *ranges);

// Stays if one of them comes next, and otherwise goes back to the last that ran.
bool marks_go_back(struct session *session, struct detour *detour, const struct frame *frame,
                   const GArray *ranges);
