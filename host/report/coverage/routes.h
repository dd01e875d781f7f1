// The ways that a run can take through the source of one function, as a network. What coverage
// reports, and what the machine's counts tell, are each the count of one of its edges.
#pragma once

#include "host/forc/syntax/outline.h"
#include "host/report/coverage/network.h"

#define ROUTE_NONE UINT32_MAX

enum { ROUTE_ENTRY = 0 }; // the edge into the function

// Code that begins each time that an edge is passed: a statement, or what follows `&&` or `||`.
struct route_region {
    uint32_t edge;
    uint32_t parent; // or ROUTE_NONE
};

// What the compiler makes a conditional jump for.
struct route_test {
    uint32_t taken, not_taken; // edges; the last arm of a match has only the first
    uint32_t next;             // the following test whose jump has the same place, or ROUTE_NONE
};

// An expression or a pattern. Its bytes leave out parentheses and separators at either end, on
// which our parser and the compiler differ.
struct route_place {
    uint32_t start, end;
    const struct syntax *node;
    uint32_t region;  // the innermost, or ROUTE_NONE
    uint32_t point;   // where a run is when it fails here
    uint32_t call;    // the edge on which it calls a function, or ROUTE_NONE
    uint32_t failure; // for `require` and `assert`, the edge of a failed check; else ROUTE_NONE
    uint32_t test;    // the first of those here, or ROUTE_NONE
};

// The line of this byte ran as often as the edge was passed.
struct route_mark {
    uint32_t offset;
    uint32_t edge;
};

// A branch in words: the source from `start` to `end` was "true", or "matched", or "failed".
struct way_name {
    uint32_t start, end;
    const char *outcome;
};

struct route_way {
    uint32_t offset; // shared by the ways of one choice
    uint32_t edge;
    struct way_name name;
};

struct routes {
    struct network network;
    const struct sway_function *function;
    GArray *regions, *tests;
    GArray *places; // in the order of their ends, inner ones first
    GArray *lines;  // struct route_mark
    GArray *ways;   // struct route_way
};

const struct routes *routes_create(struct arena *arena, const struct sway_function *function);

// The innermost place that holds the bytes, or NULL. `*is_whole_ret` tells if they are all of it.
const struct route_place *routes_find(const struct routes *routes, uint32_t start, uint32_t end,
                                      bool *is_whole_ret);
