// A profile as tables for the terminal.
#pragma once

#include "host/report/profile.h"

// The `top` dearest functions and lines.
void profile_append_tables(GString *out, const struct report *report, const struct profile *profile,
                           size_t top);

// A copy, dearest first, for the caller to free.
struct profile_entry *profile_sort_entries(const struct profile_entry *entries, size_t count);
