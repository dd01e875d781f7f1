// The frames that an address may stand for. It has several where a release build merged functions.
#pragma once

#include "fueldbg/lookup.h"

enum { CHOICE_LIMIT = 8 };

// One frame of each stack.
struct choice {
    unsigned count;
    bool has_more; // than the limit
    struct fueldbg_frame frames[CHOICE_LIMIT];
};

// Adds the innermost frames of the stacks that differ from the one that the choice has.
void choice_find(const struct fueldbg_lookup *lookup, uint64_t address, struct choice *choice);

// Goes on to the first frame's caller, and in each other stack to the frame that is as far from the
// outermost. False if the object is damaged.
bool choice_go_out(const struct fueldbg_lookup *lookup, struct choice *choice);

typedef bool choice_comparison(const struct fueldbg_frame *a, const struct fueldbg_frame *b);
choice_comparison choice_same_place;
bool choice_same_text(struct fueldbg_text a, struct fueldbg_text b);

// Whether that frame differs from all before it.
bool choice_is_new(const struct choice *choice, unsigned index, choice_comparison *is_same);
