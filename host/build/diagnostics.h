// What forc writes on standard error.
#pragma once

#include "common/arena.h"

struct diagnostic {
    const char *text;
    const char *package; // the one that forc counts this warning for; NULL if it failed first
    bool is_of_contract;
};

// A struct diagnostic for each warning or error, and for what follows the last.
GPtrArray *diagnostics_split(struct arena *arena, const char *text);

// Whether it warns of a function or a type that nothing uses.
bool diagnostic_is_unused_item(const char *text);

// Whether it is advice alone, with no error in it.
bool diagnostic_is_warning(const char *text);

// The first error in one line, as `FILE:LINE:COLUMN: MESSAGE` if it has a position. NULL if
// there is no error.
char *diagnostics_summarize(const GPtrArray *diagnostics);
