// What the machine held when an instruction last came next, in one call of its function.
#pragma once

#include "host/engine/stack.h"
#include "host/model/variables.h"

// What has been seen so far. It spares a step from going all the way back again.
struct past;

struct past *past_create(void);
void past_destroy(struct past *past);
// For when a write has changed the run.
void past_forget(struct past *past);

struct past_question {
    // Its place is a register or memory. Its instruction must have run in this call of the frame.
    struct piece piece;
    uint8_t *bytes; // gets as many as the piece has; may be NULL
    bool is_answered;
    uint64_t count; // the moment of the answer
};

// Answers them all in one trip, and leaves the program where it is.
void past_answer(struct session *session, const struct frame *frame,
                 struct past_question *questions, size_t count);
