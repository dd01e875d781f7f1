// What forc writes on standard error.
#pragma once

#include <glib.h>

// A copy without the escape sequences that set colours.
char *diagnostics_strip_colour(const char *text, size_t size);

// Each warning or error, and what follows the last.
GStrv diagnostics_split(const char *text);

// The first error in one line, as `FILE:LINE:COLUMN: MESSAGE` if it has a position. NULL if
// there is no error.
char *diagnostics_summarize(char *const *diagnostics);
