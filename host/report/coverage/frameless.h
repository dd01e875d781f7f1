// Counts for a program whose object has positions but no frames.
#pragma once

#include "host/report/coverage/census.h"

// Such an object shows statements that ran, but cannot show that one did not: inlined code has the
// position of its outermost call.
void frameless_count(const struct census *census, const struct report_program *program);
