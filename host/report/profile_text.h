// A profile as tables for the terminal.
#pragma once

#include "host/report/profile.h"

// The `top` dearest functions and lines.
void profile_append_tables(GString *out, const struct report *report, const struct profile *profile,
                           size_t top);
