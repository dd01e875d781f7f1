// One question: where is this, before a machine instruction?
#pragma once

#include "host/forc/variables/locator.h"

enum query_tense {
    QUERY_NOW,
    QUERY_CALLER, // only the host can follow such a location
    QUERY_PAST,   // and for this it has to go back
};

// Whatever is consulted lowers `until` to the first instruction at which it may answer otherwise.
struct query {
    const struct locator *locator;
    uint32_t index, until;
    uint32_t source; // the IR's instruction, or IR_NONE
    uint32_t size;
    bool may_change; // it is a variable that is assigned to
    enum query_tense tense;
    uint32_t moment; // of an answer in the past: the instruction before which it holds, or IR_NONE
    unsigned steps;
};

// query.c

// The place that is the variable's own, whatever is assigned to it.
bool query_home(struct query *query, const struct binding *binding, struct location *location_ret);
// The `size` bytes that lie at `offset` in the symbol, which may be NULL.
bool query_symbol(struct query *query, struct symbol *symbol, uint64_t offset,
                  struct location *location_ret);

// pieces.c

// The symbol from the past, or else field by field, each from now or from the past.
bool query_pieces(struct query *query, struct symbol *symbol, uint32_t type,
                  struct location *location_ret);
