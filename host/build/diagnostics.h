// What forc writes on standard error.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Each warning or error, and what follows the last, without the counts of warnings.
GStrv diagnostics_split(const char *text);

// Whether it warns of a function or a type that nothing uses.
bool diagnostic_is_unused_item(const char *diagnostic);

// The first error in one line, as `FILE:LINE:COLUMN: MESSAGE` if it has a position. NULL if
// there is no error.
char *diagnostics_summarize(char *const *diagnostics);
