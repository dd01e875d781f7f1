// Whether a test or a program went as it should, in the terminal and in an editor alike.
#pragma once

#include "host/engine/session.h"
#include "host/launch/launch.h"

enum verdict_kind { VERDICT_UNFINISHED, VERDICT_PASSED, VERDICT_FAILED };

// A run can end many times, since the user can go back. Once it has failed, it stays failed.
struct verdict {
    enum verdict_kind kind;
    struct launch_outcome outcome; // the one that decided it
    bool has_gas;                  // false if the user turned back at the failing instruction
    bool passed_later;
};

// NULL, as for a program that was attached to, is no test. What is no test passes unless it fails.
static inline bool run_is_test(const struct launch_run *run)
{
    return run && run->kind == LAUNCH_RUN_TEST;
}

// Whether the run passes by this failure.
bool verdict_expects(const struct launch_run *run, const struct failure *failure);

struct verdict verdict_of_session(const struct launch_run *run, const struct session *session);
// Takes one more end into account.
void verdict_add(struct verdict *verdict, const struct launch_run *run,
                 const struct launch_outcome *outcome);

// Why the run has not passed, where a failure alone does not tell: `it should revert, but it
// returned`. Otherwise NULL.
char *verdict_remark(const struct launch_run *run, const struct verdict *verdict);

// `test NAME ... ok (4352 gas)`: one line, safe for a terminal.
char *verdict_text(const struct launch_run *test, const char *name, const struct verdict *verdict);
