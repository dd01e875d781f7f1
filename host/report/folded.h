// Folded stacks, as flame graph tools read them: a line `outer;inner GAS` for each stack.
// They are also how a run is saved for comparing with a later one.
#pragma once

#include "host/report/profile.h"

void folded_append(GString *out, const struct profile *profile);

// Appends a table of the `top` functions whose gas changed most. Fails if `before` is not folded
// stacks.
bool folded_append_comparison(GString *out, const char *before, const char *after, size_t top,
                              GError **error);
