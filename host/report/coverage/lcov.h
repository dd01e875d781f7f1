// Coverage as an lcov tracefile. The format cannot say that a count is not known, so such a line,
// function or branch is left out.
#pragma once

#include "host/report/coverage/coverage.h"

void coverage_append_lcov(GString *out, const struct report *report,
                          const struct coverage *coverage);
