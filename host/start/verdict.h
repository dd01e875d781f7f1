// How a test's end is told, in the terminal and in an editor alike.
#pragma once

#include "host/engine/session.h"
#include "host/launch/launch.h"

enum { EXIT_TEST_FAILED = 101 }; // as for `forc test`

struct launch_outcome verdict_outcome(const struct outcome *outcome);

bool verdict_passed(const struct launch_run *test, const struct launch_outcome *outcome);

// `test NAME ... ok (4352 gas)`: one line, safe for a terminal.
char *verdict_text(const struct launch_run *test, const char *name,
                   const struct launch_outcome *outcome);

// `test result: OK. 2 passed; 0 failed`
char *verdict_summary(size_t passed, size_t failed);
