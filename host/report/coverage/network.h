// Counts that flow along edges. What enters a point leaves it, so a few counts give the others.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define COUNT_UNKNOWN UINT64_MAX

// The point where flow begins and ends, at which nothing needs to add up.
enum { NETWORK_OUTSIDE = 0 };

struct network_edge {
    uint32_t from, to;
};

// Edges into a point come before those out of it, except for the ones that close a loop.
struct network {
    const struct network_edge *edges;
    uint32_t edge_count, point_count;
};

// Fills in each COUNT_UNKNOWN of `counts`, by edge, that the others settle. `lost`, by point, is
// the flow that ends there.
void network_solve(const struct network *network, const uint64_t *lost, uint64_t *counts);
