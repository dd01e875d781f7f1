// Coverage as a summary for the terminal.
#pragma once

#include "host/report/coverage/coverage.h"

void coverage_append_summary(GString *out, const struct report *report,
                             const struct coverage *coverage);

// "lines 41/45  91.1%, functions ..."
char *coverage_describe(const struct coverage_totals *totals);
