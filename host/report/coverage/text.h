// Coverage as a summary for the terminal.
#pragma once

#include "host/report/coverage/coverage.h"

void coverage_append_summary(GString *out, const struct report *report,
                             const struct coverage *coverage);
