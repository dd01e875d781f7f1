// What the parts that explain a failure share.
#pragma once

#include "host/engine/internal.h"

// An explanation in the making. Its members become those of a struct failure.
struct inquiry {
    struct session *session;
    const struct stack *stack;
    struct instruction instruction; // the one that fails; zero if it is none
    const char *id;
    GString *summary;
    GString *detail;
};

// inquiry.c

void inquiry_add_detail(struct inquiry *inquiry, const char *format, ...) G_GNUC_PRINTF(2, 3);

// comparison.c

// Adds a detail if the first argument of the frame's call compares two integers.
void explain_compared_values(struct inquiry *inquiry, const struct frame *frame);

// vm_panic.c

void explain_vm_panic(struct inquiry *inquiry, unsigned reason);
