// Carries a place in the text of one function over to that of its twin.
#pragma once

#include "host/forc/join/join.h"

// The innermost node from `outer` down that holds these bytes, or `outer`.
const struct syntax *syntax_around(const struct syntax *outer, uint32_t start, uint32_t end);

// The node of the function's body that a place stands for. NULL in the function's head.
const struct syntax *transfer_node_of(const struct sway_function *function,
                                      const struct join_place *place);

// Changes the range and `at` of a place in `node` to what they are in its counterpart.
void transfer_place(const struct sway_function *from, const struct syntax *node,
                    const struct sway_function *to, const struct syntax *counterpart,
                    struct join_place *place);

// Makes the place that of the whole node, at its name if it is a call.
void transfer_to_node(const struct sway_function *function, const struct syntax *node,
                      struct join_place *place);
